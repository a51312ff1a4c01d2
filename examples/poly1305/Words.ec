(* What 64-bit instructions do to the integers that their words stand for. *)
require import AllCore IntDiv List StdOrder.
from Jasmin require import JModel_x86.

(* The solvers do not work out powers, so these are numerals. *)
abbrev two60 = 1152921504606846976.
abbrev two64 = 18446744073709551616.
abbrev two128 = 340282366920938463463374607431768211456.

op wide (high low : W64.t) : int = to_uint low + two64 * to_uint high.

(* With its definition hidden, a product is one more unknown, and a goal stays linear. *)
op [opaque smt_opaque] product (a b : W64.t) : int = to_uint a * to_uint b.

lemma word_range (w : W64.t) : 0 <= to_uint w < two64.
proof. by have /= := W64.to_uint_cmp w. qed.

(* --- Sums and products. --- *)
lemma add_carry (x y : W64.t) (c : bool) :
  to_uint (addc x y c).`2 + two64 * b2i (addc x y c).`1 = to_uint x + to_uint y + b2i c.
proof. by have := W64.addcP x y c; case: (addc x y c). qed.

lemma add_exact (x y : W64.t) :
  to_uint x + to_uint y < two64 => to_uint (x + y) = to_uint x + to_uint y.
proof. by move=> small; rewrite W64.to_uintD_small. qed.

lemma sub_exact (x : W64.t) (n : int) :
  0 <= n <= to_uint x => to_uint (x - W64.of_int n) = to_uint x - n.
proof. by move=> hn; rewrite W64.to_uintB ?uleE W64.of_uintK /=; smt(word_range). qed.

lemma mul_wide (x y : W64.t) : wide (mulu x y).`1 (mulu x y).`2 = product x y.
proof. by rewrite muluE /wide /product -W64.mulhiP. qed.

lemma mul_exact (x y : W64.t) : product x y < two64 => to_uint (x * y) = product x y.
proof. by rewrite /product => small; rewrite W64.to_uintM_small. qed.

lemma product_range (a b : int) (x y : W64.t) :
  to_uint x <= a => to_uint y <= b => 0 <= product x y <= a * b.
proof.
  move=> hx hy; have [x0 _] := word_range x; have [y0 _] := word_range y.
  by rewrite /product IntOrder.mulr_ge0 // IntOrder.ler_pmul.
qed.

(* --- Shifts and masks. --- *)
lemma shift_right (w : W64.t) (k : int) : 0 <= k < 64 =>
  to_uint (w `>>` W8.of_int k) = to_uint w %/ 2 ^ k.
proof. exact W64.shr_div_le. qed.

(* A left shift leaves zeros, so `or` with something that fits in them is an addition. *)
lemma shift_in (w t : W64.t) (k : int) : 0 <= k < 64 => to_uint t < 2 ^ k =>
  to_uint ((w `<<<` k) `|` t) = (to_uint w * 2 ^ k) %% two64 + to_uint t.
proof.
  move=> [k0 k64] small; rewrite W64.to_uint_orw_disjoint; last by rewrite W64.to_uint_shl.
  have -> : t = t `&` W64.of_int (2 ^ k - 1).
  + by rewrite W64.and_mod // pmod_small //; smt(word_range).
  by apply W64.wordP => i hi /=; rewrite W64.of_int_powm1 //; smt(W64.get_out).
qed.

(* --- A 128-bit word is two 64-bit words. --- *)
lemma halves (w : W128.t) : to_uint w = wide (w \bits64 1) (w \bits64 0).
proof.
  have /= := W128.to_uint_cmp w.
  by rewrite /wide !W2u64.bits64_div // !W64.of_uintK /= /#.
qed.

lemma of_wide (high low : W64.t) : W128.of_int (wide high low) = pack2 [low; high].
proof. by rewrite -(W128.to_uintK' (pack2 [low; high])) halves. qed.
