(* From Jasmin's memory, a map from addresses to bytes, to the specification's lists of bytes. *)
require import AllCore IntDiv List StdOrder.
from Jasmin require import JModel_x86.
require import Poly1305Spec Words.

(* The n bytes from address a on. *)
op [opaque smt_opaque] read (mem : global_mem_t) (a n : int) : bytes = mkseq (fun i => mem.[a + i]) n.

(* Addresses in the model are integers, but pointer arithmetic is modulo 2^64.
   The two agree on a buffer that ends before the address space does. *)
op fits (pointer : W64.t) (n : int) : bool = to_uint pointer + n < two64.

lemma advance (pointer : W64.t) (n : int) : 0 <= n => fits pointer n =>
  to_uint (pointer + W64.of_int n) = to_uint pointer + n.
proof. by rewrite W64.to_uintD W64.of_uintK /=; smt(word_range). qed.

(* --- Cutting a buffer. --- *)
lemma size_read mem a n : 0 <= n => size (read mem a n) = n.
proof. by rewrite /read size_mkseq /#. qed.

lemma read_nothing mem a : read mem a 0 = [].
proof. by rewrite /read mkseq0. qed.

lemma read_split k mem a n : 0 <= k <= n =>
  read mem a n = read mem a k ++ read mem (a + k) (n - k).
proof.
  move=> hk; rewrite /read {1}(_ : n = k + (n - k)) 1:/# mkseq_add 1,2:/#.
  by congr; apply eq_mkseq => i /#.
qed.

lemma read_first mem a n : 0 < n => read mem a n = mem.[a] :: read mem (a + 1) (n - 1).
proof. by move=> hn; rewrite (read_split 1) 1:/# {1}/read mkseq1. qed.

lemma take_read k mem a n : 0 <= k <= n => take k (read mem a n) = read mem a k.
proof. by move=> hk; rewrite (read_split k) // take_size_cat // size_read /#. qed.

lemma drop_read k mem a n : 0 <= k <= n => drop k (read mem a n) = read mem (a + k) (n - k).
proof. by move=> hk; rewrite (read_split k) // drop_size_cat // size_read /#. qed.

(* --- Bytes as numbers. --- *)
lemma number_cat (xs ys : bytes) : number (xs ++ ys) = number xs + 256 ^ size xs * number ys.
proof. by elim: xs => //= x xs ->; rewrite (addzC 1) exprS 1:size_ge0; ring. qed.

lemma number_range n (bs : bytes) : size bs <= n => 0 <= number bs < 256 ^ n.
proof.
  elim: bs n => [|b bs ih] n /= hn; first exact IntOrder.expr_gt0.
  have := ih (n - 1) _; first smt().
  have /= := W8.to_uint_cmp b.
  by rewrite (powS_minus 256 n); smt(size_ge0).
qed.

lemma number_below n (bs : bytes) : size bs <= n => number bs < 256 ^ n.
proof. by move=> /number_range. qed.

lemma number_word (w : W64.t) : number (W8u8.to_list w) = to_uint w.
proof.
  have next : forall x k, 0 < k => x %/ (k * 256) = x %/ k %/ 256 by move=> x k hk; rewrite divz_mul /#.
  rewrite /= !W8u8.bits8_div // !W8.of_uintK /=.
  have := word_range w; move: (to_uint w) => x.
  by rewrite (next x 281474976710656) // (next x 1099511627776) // (next x 4294967296) //
    (next x 16777216) // (next x 65536) // (next x 256) // /#.
qed.

lemma load_word mem a : to_uint (loadW64 mem a) = number (read mem a 8).
proof.
  rewrite -number_word; congr.
  by rewrite /read /mkseq -iotaredE /= !loadW64_bits8.
qed.

lemma load_two_words mem a :
  wide (loadW64 mem (a + 8)) (loadW64 mem a) = number (read mem a 16).
proof. by rewrite (read_split 8) // number_cat size_read // /wide !load_word. qed.

(* --- The blocks of a message in memory. --- *)
lemma whole_block mem a n i : 0 <= i => 16 * i + 16 <= n =>
  block (read mem a n) i = number (read mem (a + 16 * i) 16) + two128.
proof. by move=> hi hn; rewrite /block drop_read 1:/# take_read 1:/# number_cat size_read. qed.

lemma absorb_whole mem r h a n : 16 <= n =>
  absorb r (step r h (number (read mem a 16) + two128)) (read mem (a + 16) (n - 16))
  = absorb r h (read mem a n).
proof.
  move=> hn; rewrite -(absorb_one r h); first smt(size_read).
  by rewrite whole_block // drop_read.
qed.

lemma absorb_short mem r h a n : 0 < n < 16 =>
  absorb r h (read mem a n) = step r h (number (read mem a n ++ [W8.one])).
proof.
  move=> hn; have length := size_read mem a n _; first smt().
  by rewrite -absorb_one 1:/# drop_oversize 1:/# absorb_nothing /block drop0 take_oversize 1:/#.
qed.

(* --- Two stores write the tag. --- *)
lemma store_two_words mem a (high low : W64.t) (h s : int) : wide high low = (h + s) %% two128 =>
  storeW64 (storeW64 mem a low) (a + 8) high = stores mem a (tag h s).
proof.
  move=> sum; rewrite -store2u64 -of_wide sum storeW128E /tag.
  by rewrite -(W128.of_int_mod (h + s)) pow2_128.
qed.
