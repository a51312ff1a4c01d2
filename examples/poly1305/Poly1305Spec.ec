(* Poly1305, as RFC 8439 section 2.5 defines it. Every Poly1305 theorem in this
   folder is about these definitions, so they are the part to read with care. *)
require import AllCore IntDiv List.
from Jasmin require import JUtils JWord.

(* --- The specification. --- *)
type bytes = W8.t list.

(* These two tags keep a definition folded until a proof asks for it, as in `rewrite /p`. *)
op [opaque smt_opaque] p : int = 2 ^ 130 - 5.

(* Bytes as a little-endian number. *)
op number (bs : bytes) : int =
  with bs = [] => 0
  with bs = b :: rest => W8.to_uint b + 256 * number rest.

(* The mask is 0x0ffffffc_0ffffffc_0ffffffc_0fffffff. *)
op [opaque smt_opaque] clamp (k : int) : int =
  W128.to_uint (W128.of_int k `&` W128.of_int 21267647620597763993911028882763415551).

(* Block i is up to 16 bytes of the message, with a 1 after them. *)
op [opaque smt_opaque] block (msg : bytes) (i : int) : int =
  number (take 16 (drop (16 * i) msg) ++ [W8.one]).

op [opaque smt_opaque] step (r h m : int) : int = ((h + m) * r) %% p.

(* What the accumulator h becomes after one step for each block. *)
op [opaque smt_opaque] absorb (r h : int) (msg : bytes) : int =
  foldl (step r) h (mkseq (block msg) ((size msg + 15) %/ 16)).

(* The 16 bytes of h + s modulo 2^128. *)
op [opaque smt_opaque] tag (h s : int) : bytes = W16u8.to_list (W128.of_int (h + s)).

op [opaque smt_opaque] poly1305 (key msg : bytes) : bytes =
  tag (absorb (clamp (number (take 16 key))) 0 msg) (number (drop 16 key)).

(* --- Absorbing, one block at a time. --- *)
lemma block_drop msg i j : 0 <= i => 0 <= j => block (drop (16 * i) msg) j = block msg (i + j).
proof. by move=> hi hj; rewrite /block drop_drop /#. qed.

lemma absorb_nothing r h : absorb r h [] = h.
proof. by rewrite /absorb /= mkseq0. qed.

lemma absorb_one r h msg : msg <> [] =>
  absorb r (step r h (block msg 0)) (drop 16 msg) = absorb r h msg.
proof.
  move=> more; rewrite /absorb; pose n := (size (drop 16 msg) + 15) %/ 16.
  have [ge0_n ->] : 0 <= n /\ (size msg + 15) %/ 16 = 1 + n.
  + by rewrite /n size_drop //; smt(size_ge0 size_eq0).
  rewrite mkseq_add // mkseq1 /=; congr.
  by apply eq_in_mkseq => i hi /=; rewrite (block_drop msg 1) /#.
qed.

(* --- Arithmetic modulo p. --- *)
lemma p_value : p = 1361129467683753853853498429727072845819.
proof. by rewrite /p. qed.

lemma congruent (q x y : int) : x = q * p + y => x %% p = y %% p.
proof. by move=> ->; rewrite modzMDl. qed.

lemma step_reduced r h m : step r (h %% p) m = step r h m.
proof. by rewrite /step -modzMml modzDml modzMml. qed.

(* --- A check on the definitions: the example of section 2.5.2. --- *)
lemma rfc_example :
  poly1305
    (map W8.of_int [133; 214; 190; 120; 87; 85; 109; 51; 127; 68; 82; 254; 66; 213; 6; 168;
                    1; 3; 128; 138; 251; 13; 178; 253; 74; 191; 246; 175; 65; 73; 245; 27])
    (map W8.of_int [67; 114; 121; 112; 116; 111; 103; 114; 97; 112; 104; 105; 99; 32; 70; 111; 114;
                    117; 109; 32; 82; 101; 115; 101; 97; 114; 99; 104; 32; 71; 114; 111; 117; 112])
  = map W8.of_int [168; 6; 29; 193; 48; 81; 54; 198; 194; 43; 139; 175; 12; 1; 39; 169].
proof.
  rewrite /poly1305 /=.
  have -> : clamp 223345782534030027240050442491477808773 = 10669302975710760130990824415874176645.
  + rewrite /clamp (_ : _ `&` _ = W128.of_int 10669302975710760130990824415874176645) //.
    by apply W128.all_eq_eq; rewrite /all_eq /= !W128.of_intwE /int_bit /=.
  by rewrite /absorb /mkseq /= -iotaredE /= /block /step p_value /tag /=.
qed.
