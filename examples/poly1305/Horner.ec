(* One game hop for Poly1305: absorbing four blocks at a time gives the same
   result as absorbing them one by one, for every key and list of blocks.
   This is about integers modulo p. Limbs and vectors are later hops. *)

(* --- The specification: h <- (h + m) * r modulo p, for each block m. --- *)
require import AllCore IntDiv List.

op p : int = 2 ^ 130 - 5.

(* `smt_opaque` hides a definition from the solvers, which are bad at products. *)
op [smt_opaque] absorb (r h m : int) : int = ((h + m) * r) %% p.

(* The four products do not wait for each other, so vector lanes can do them. *)
op [smt_opaque] absorb4 (r h a b c d : int) : int =
  ((h + a) * r ^ 4 + b * r ^ 3 + c * r ^ 2 + d * r) %% p.

(* --- The two games. --- *)
module Poly1305 = {
  proc one_by_one(r : int, ms : int list) : int = {
    var h <- 0;
    while (ms <> []) {
      h <- absorb r h (head 0 ms);
      ms <- behead ms;
    }
    return h;
  }

  proc four_by_four(r : int, ms : int list) : int = {
    var h <- 0;
    while (4 <= size ms) {
      h <- absorb4 r h (nth 0 ms 0) (nth 0 ms 1) (nth 0 ms 2) (nth 0 ms 3);
      ms <- drop 4 ms;
    }
    while (ms <> []) {
      h <- absorb r h (head 0 ms);
      ms <- behead ms;
    }
    return h;
  }
}.

(* --- The algebra: Horner's rule, four steps at once. --- *)
lemma reduce_later (x m r : int) : ((x %% p + m) * r) %% p = ((x + m) * r) %% p.
proof. by rewrite -modzMml modzDml modzMml. qed.

lemma horner (r h a b c d : int) :
  absorb r (absorb r (absorb r (absorb r h a) b) c) d = absorb4 r h a b c d.
proof.
  rewrite /absorb /absorb4.
  (* Drop the three inner reductions. What is left is an identity of polynomials. *)
  rewrite (reduce_later _ b) (reduce_later _ c) (reduce_later _ d).
  do 2! congr.
  ring.
qed.

(* --- The invariant: what h will be once the blocks left are absorbed. --- *)
op [smt_opaque] finish (r h : int) (ms : int list) : int = foldl (absorb r) h ms.

lemma finish0 r h : finish r h [] = h.
proof. done. qed.

lemma finish1 r h ms : ms <> [] =>
  finish r (absorb r h (head 0 ms)) (behead ms) = finish r h ms.
proof. by case: ms. qed.

lemma finish4 r h ms : 4 <= size ms =>
  finish r (absorb4 r h (nth 0 ms 0) (nth 0 ms 1) (nth 0 ms 2) (nth 0 ms 3))
    (drop 4 ms) = finish r h ms.
proof.
  case: ms => [|a [|b [|c [|d rest]]]] //= _.
  by rewrite drop0 -horner.
qed.

(* --- The hop: equal inputs give equal results. --- *)
equiv hop : Poly1305.one_by_one ~ Poly1305.four_by_four : ={r, ms} ==> ={res}.
proof.
  proc; simplify.

(* --- One loop at a time. Each keeps `finish` unchanged and shortens the list. --- *)
  (* Run all of the left program. The right one has only set h to 0. *)
  seq 2 1 : (finish r{2} h{2} ms{2} = h{1}).
  + while{1} (finish r{1} h{1} ms{1} = finish r{2} 0 ms{2}) (size ms{1}).
    - by auto; smt(finish1 size_behead).
    by auto; smt(finish0 size_ge0 size_eq0).
  (* On the right, four blocks at a time. *)
  seq 0 1 : (finish r{2} h{2} ms{2} = h{1}).
  + while{2} (finish r{2} h{2} ms{2} = h{1}) (size ms{2}).
    - by auto; smt(finish4 size_drop).
    by auto; smt().
  (* Then the tail. With no block left, `finish` is h itself. *)
  while{2} (finish r{2} h{2} ms{2} = h{1}) (size ms{2}).
  + by auto; smt(finish1 size_behead).
  by auto; smt(finish0 size_ge0 size_eq0).
qed.
