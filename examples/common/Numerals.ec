(* Rules by which `cbv` computes with 32-bit numerals, so that a specification can run its standard's example. *)
require import AllCore IntDiv List BitEncoding Bool.
from Jasmin require import JUtils JWord.
import BS2Int.

(* Applies f to the bits of x and y, once for each element of `places`. *)
op bitwise (f : bool -> bool -> bool) (places : int list) (x y : int) : int =
  with places = [] => 0
  with places = _ :: rest => (if f (x %% 2 <> 0) (y %% 2 <> 0) then 1 else 0) + 2 * bitwise f rest (x %/ 2) (y %/ 2).

lemma bitwise_bits f places x y :
  bitwise f places x y = bs2int (JUtils.map2 f (int2bs (size places) x) (int2bs (size places) y)).
proof.
  elim: places x y => [|place rest ih] x y /=; first by rewrite !int2bs0s /= bs2int_nil.
  by rewrite ih !(int2bs_cons (1 + _)) /= ?bs2int_cons ?dvdzE //; smt(size_ge0).
qed.

lemma on_bits f x y :
  W32.map2 f (W32.of_int x) (W32.of_int y) =
    W32.of_int (bitwise f (iotared 0 32) (x %% W32.modulus) (y %% W32.modulus)).
proof.
  rewrite bitwise_bits iotaredE size_iota -(W32.to_uintK' (W32.map2 _ _ _)); congr.
  by rewrite W32.to_uintE -W32.map2_w2bits_w2bits !W32.of_intE !W32.bits2wK ?size_int2bs.
qed.

lemma xor_numerals x y :
  W32.of_int x `^` W32.of_int y =
    W32.of_int (bitwise (fun a b => a <> b) (iotared 0 32) (x %% W32.modulus) (y %% W32.modulus)).
proof. by rewrite -on_bits W32.xorE; congr; apply fun_ext2 => -[] []. qed.

lemma and_numerals x y :
  W32.of_int x `&` W32.of_int y = W32.of_int (bitwise (/\) (iotared 0 32) (x %% W32.modulus) (y %% W32.modulus)).
proof. by rewrite -on_bits W32.andE. qed.

lemma or_numerals x y :
  W32.of_int x `|` W32.of_int y = W32.of_int (bitwise (\/) (iotared 0 32) (x %% W32.modulus) (y %% W32.modulus)).
proof. by rewrite -on_bits W32.orE. qed.

lemma rotate_numeral x k : 0 <= k < 32 =>
  W32.of_int x `|<<<|` k = W32.of_int (x * 2 ^ k) `^` W32.of_int (x %% W32.modulus %/ 2 ^ (32 - k)).
proof. by move=> small; rewrite W32.rol_xor // W32.shlMP 1:/# W32.shrDP 1:/#. qed.

lemma xor_bytes x y : W8.of_int x `^` W8.of_int y = (W32.of_int x `^` W32.of_int y) \bits8 0.
proof. by rewrite W4u8.xorb8E !W4u8.of_int_bits8_div. qed.

lemma iter_next ['a] n (f : 'a -> 'a) x : 0 < n => iter n f x = iter (n - 1) f (f x).
proof. by move=> more; rewrite -iterSr /#. qed.

lemma iter_done ['a] n (f : 'a -> 'a) x : n <= 0 => iter n f x = x.
proof. exact iter0. qed.

hint simplify xor_numerals, and_numerals, or_numerals, rotate_numeral, W32.shlMP, xor_bytes.
hint simplify iter_next, iter_done.
