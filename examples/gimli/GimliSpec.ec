(* The Gimli permutation, as Algorithm 1 of its designers' paper (Bernstein et al., CHES 2017) defines it. *)
require import AllCore IntDiv List.
from Jasmin require import JUtils JWord.

(* Three rows of four words. *)
type state = W32.t list.

abbrev word (s : state) (i : int) : W32.t = nth W32.zero s i.

op [opaque smt_opaque] sp_box (x y z : W32.t) : W32.t * W32.t * W32.t =
  let (x, y) = (x `|<<<|` 24, y `|<<<|` 9) in
  (z `^` y `^` ((x `&` y) `<<<` 3), y `^` x `^` ((x `|` z) `<<<` 1), x `^` (z `<<<` 1) `^` ((y `&` z) `<<<` 2)).

op non_linear (s : state) : state =
  let columns = map (fun j => sp_box (word s j) (word s (4 + j)) (word s (8 + j))) [0; 1; 2; 3] in
  map (fun (c : _ * _ * _) => c.`1) columns ++ map (fun (c : _ * _ * _) => c.`2) columns
  ++ map (fun (c : _ * _ * _) => c.`3) columns.

(* The small swap with the constant 0x9e377900 + r, or the big swap. *)
op linear (r : int) (s : state) : state =
  if r %% 4 = 0 then [word s 1 `^` W32.of_int (2654435584 + r); word s 0; word s 3; word s 2] ++ drop 4 s
  else if r %% 4 = 2 then [word s 2; word s 3; word s 0; word s 1] ++ drop 4 s
  else s.

op [opaque smt_opaque] one_round (r : int) (s : state) : state = linear r (non_linear s).

(* Round 24 comes first, and round 1 last. *)
op [opaque smt_opaque] gimli (s : state) : state = foldr one_round s (iota_ 1 24).
