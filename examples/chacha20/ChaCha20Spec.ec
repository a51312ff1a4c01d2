(* ChaCha20, as RFC 8439 sections 2.1 to 2.4 define it. Every ChaCha20 theorem is about these
   definitions, so they are the part to read with care. ChaCha20Example.ec computes with them. *)
require import AllCore IntDiv List.
from Jasmin require import JUtils JWord.

type bytes = W8.t list.

(* --- 2.1: the quarter round. Its second half repeats the first, with other rotations. --- *)
type four = W32.t * W32.t * W32.t * W32.t.

op [opaque smt_opaque] half_round (first second : int) (x : four) : four =
  let (a, b, c, d) = x in
  let a = a + b in let d = (d `^` a) `|<<<|` first in
  let c = c + d in let b = (b `^` c) `|<<<|` second in
  (a, b, c, d).

op quarter_round (x : four) : four = half_round 8 7 (half_round 16 12 x).

(* --- 2.2: a quarter round on four of the state's sixteen words. --- *)
type state = W32.t list.

abbrev word (s : state) (i : int) : W32.t = nth W32.zero s i.

op quarter (i j k l : int) (s : state) : state =
  let y = quarter_round (word s i, word s j, word s k, word s l) in
  map (fun n => if n = i then y.`1 else if n = j then y.`2 else if n = k then y.`3
                else if n = l then y.`4 else word s n) (iotared 0 16).

(* --- 2.3: the block function. --- *)
op [opaque smt_opaque] inner_block (s : state) : state =
  let s = quarter 3 7 11 15 (quarter 2 6 10 14 (quarter 1 5 9 13 (quarter 0 4 8 12 s))) in
  quarter 3 4 9 14 (quarter 2 7 8 13 (quarter 1 6 11 12 (quarter 0 5 10 15 s))).

(* Little-endian word i of some bytes. *)
op word_of (bs : bytes) (i : int) : W32.t = pack4_t (W4u8.Pack.init (fun j => nth W8.zero bs (4 * i + j))).

(* The constants spell "expand 32-byte k". *)
op [opaque smt_opaque] first_state (key : bytes) (counter : W32.t) (nonce : bytes) : state =
  map W32.of_int [1634760805; 857760878; 2036477234; 1797285236]
  ++ map (word_of key) (iotared 0 8) ++ [counter] ++ map (word_of nonce) (iotared 0 3).

op [opaque smt_opaque] last_state (s : state) : state = JUtils.map2 W32.( + ) (iter 10 inner_block s) s.

op [opaque smt_opaque] serialize (s : state) : bytes = mkseq (fun i => word s (i %/ 4) \bits8 (i %% 4)) 64.

op [opaque smt_opaque] chacha20_block (key : bytes) (counter : W32.t) (nonce : bytes) : bytes =
  serialize (last_state (first_state key counter nonce)).

(* --- 2.4: encryption. The counter is a 32-bit word, so it wraps. --- *)
op [opaque smt_opaque] key_stream (key : bytes) (counter : W32.t) (nonce : bytes) (i : int) : W8.t =
  nth W8.zero (chacha20_block key (counter + W32.of_int (i %/ 64)) nonce) (i %% 64).

op [opaque smt_opaque] chacha20 (key : bytes) (counter : W32.t) (nonce msg : bytes) : bytes =
  mkseq (fun i => nth W8.zero msg i `^` key_stream key counter nonce i) (size msg).

(* --- First consequences. --- *)
lemma size_block key counter nonce : size (chacha20_block key counter nonce) = 64.
proof. by rewrite /chacha20_block /serialize size_mkseq. qed.

lemma size_chacha20 key counter nonce msg : size (chacha20 key counter nonce msg) = size msg.
proof. by rewrite /chacha20 size_mkseq; smt(size_ge0). qed.

lemma chacha20_twice key counter nonce msg : chacha20 key counter nonce (chacha20 key counter nonce msg) = msg.
proof.
  apply (eq_from_nth W8.zero); rewrite !size_chacha20 // => i inside.
  by rewrite {1}/chacha20 size_chacha20 nth_mkseq //= /chacha20 nth_mkseq //= -W8.xorwA.
qed.
