(* To call Jasmin code from a game, write its inputs into memory and read its outputs back. *)
require import AllCore List.
from Jasmin require import JModel_x86.
require import Poly1305Spec Buffers.

lemma read_back mem a (bs : bytes) n : size bs = n => read (stores mem a bs) a n = bs.
proof.
  move=> <-; rewrite /read -{3}(mkseq_nth W8.zero bs).
  by apply eq_in_mkseq => i inside /=; rewrite get_storesE /#.
qed.

lemma read_below mem a n b (bs : bytes) : a + n <= b => read (stores mem b bs) a n = read mem a n.
proof. by move=> below; rewrite /read; apply eq_in_mkseq => i inside /=; rewrite get_storesE /#. qed.

lemma length_fits (bs : bytes) : size bs <= 2 ^ 63 => W64.to_uint (W64.of_int (size bs)) = size bs.
proof. by move=> /= short; rewrite W64.to_uint_small //=; have := size_ge0 bs => /#. qed.
