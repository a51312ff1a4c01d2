(* Game hops for Poly1305, for every key and message:
     specification = loop = split by length = four lanes.
   The last game has the control flow of avx2.jazz, on integers modulo p. *)
require import AllCore IntDiv List.
from Jasmin require import JWord.
require import Poly1305Spec.

(* --- Hop 1: the fold becomes a loop. --- *)
module Spec = {
  proc mac(key msg : bytes) : bytes = { return poly1305 key msg; }
}.

module Loop = {
  proc blocks(r h : int, msg : bytes) : int = {
    while (msg <> []) {
      h <- step r h (block msg 0);
      msg <- drop 16 msg;
    }
    return h;
  }

  proc mac(key msg : bytes) : bytes = {
    var h;
    h <@ blocks(clamp (number (take 16 key)), 0, msg);
    return tag h (number (drop 16 key));
  }
}.

lemma loop_absorbs (target : int) :
  phoare [Loop.blocks : target = absorb r h msg ==> res = target] = 1%r.
proof.
  proc; while (target = absorb r h msg) (size msg).
  + by auto; smt(absorb_one size_drop size_eq0 size_ge0).
  by auto; smt(absorb_nothing size_eq0 size_ge0).
qed.

equiv spec_loop : Spec.mac ~ Loop.mac : ={key, msg} ==> ={res}.
proof.
  proc; ecall{2} (loop_absorbs (absorb (clamp (number (take 16 key{2}))) 0 msg{2})).
  by auto; rewrite /poly1305.
qed.

(* --- Hop 2: a long message starts with groups of 64 bytes. --- *)
op [opaque smt_opaque] step4 (r h : int) (msg : bytes) : int =
  step r (step r (step r (step r h (block msg 0)) (block msg 1)) (block msg 2)) (block msg 3).

module Split = {
  proc groups(r : int, msg : bytes) : int * bytes = {
    var h;
    h <- step4 r 0 msg;
    msg <- drop 64 msg;
    while (64 <= size msg) {
      h <- step4 r h msg;
      msg <- drop 64 msg;
    }
    return (h, msg);
  }

  proc mac(key msg : bytes) : bytes = {
    var r, h;
    r <- clamp (number (take 16 key));
    h <- 0;
    if (64 <= size msg) { (h, msg) <@ groups(r, msg); }
    h <@ Loop.blocks(r, h, msg);
    return tag h (number (drop 16 key));
  }
}.

lemma absorb_four r h msg : 64 <= size msg => absorb r (step4 r h msg) (drop 64 msg) = absorb r h msg.
proof.
  move=> long.
  have next : forall i x, 0 <= i < 4 =>
    absorb r (step r x (block msg i)) (drop (16 * (i + 1)) msg) = absorb r x (drop (16 * i) msg).
  + move=> i x hi; rewrite -(absorb_one r x); first smt(size_drop).
    by rewrite block_drop 1,2:/# drop_drop /#.
  by rewrite /step4 (next 3) // (next 2) // (next 1) // (next 0) //= drop0.
qed.

lemma groups_keep (k target : int) :
  phoare [Split.groups : r = k /\ 64 <= size msg /\ target = absorb k 0 msg
          ==> target = absorb k res.`1 res.`2] = 1%r.
proof.
  proc; while (r = k /\ target = absorb k h msg) (size msg).
  + by auto; smt(absorb_four size_drop).
  by auto; smt(absorb_four).
qed.

equiv loop_split : Loop.mac ~ Split.mac : ={key, msg} ==> ={res}.
proof.
  proc; sp.
  ecall{1} (loop_absorbs (absorb (clamp (number (take 16 key{1}))) 0 msg{1})).
  ecall{2} (loop_absorbs (absorb r{2} h{2} msg{2})).
  if{2}; last by auto.
  by ecall{2} (groups_keep r{2} (absorb r{2} 0 msg{2})); auto => /#.
qed.

(* --- Hop 3: four accumulators that do not wait for each other. --- *)
op [opaque smt_opaque] lane_step (r h m : int) : int = (h * r ^ 4 + m) %% p.

op [opaque smt_opaque] combine (r a b c d : int) : int = (a * r ^ 4 + b * r ^ 3 + c * r ^ 2 + d * r) %% p.

module FourLanes = {
  proc groups(r : int, msg : bytes) : int * bytes = {
    var a, b, c, d;
    (a, b, c, d) <- (block msg 0, block msg 1, block msg 2, block msg 3);
    msg <- drop 64 msg;
    while (64 <= size msg) {
      a <- lane_step r a (block msg 0);
      b <- lane_step r b (block msg 1);
      c <- lane_step r c (block msg 2);
      d <- lane_step r d (block msg 3);
      msg <- drop 64 msg;
    }
    return (combine r a b c d, msg);
  }

  proc mac(key msg : bytes) : bytes = {
    var r, h;
    r <- clamp (number (take 16 key));
    h <- 0;
    if (64 <= size msg) { (h, msg) <@ groups(r, msg); }
    h <@ Loop.blocks(r, h, msg);
    return tag h (number (drop 16 key));
  }
}.

(* --- The algebra of hop 3. --- *)
lemma horner r h msg :
  step4 r h msg = combine r (h + block msg 0) (block msg 1) (block msg 2) (block msg 3).
proof.
  have later : forall x m, ((x %% p + m) * r) %% p = ((x + m) * r) %% p
    by move=> x m; rewrite -modzMml modzDml modzMml.
  rewrite /step4 /step (later _ (block msg 1)) (later _ (block msg 2)) (later _ (block msg 3)).
  by rewrite /combine; congr; congr; ring.
qed.

(* Only the lanes' values modulo p matter. *)
lemma combine_reduced r a b c d : combine r (a %% p) (b %% p) (c %% p) (d %% p) = combine r a b c d.
proof.
  rewrite /combine (modzE a) (modzE b) (modzE c) (modzE d).
  by apply (congruent (- (a %/ p * r ^ 4 + b %/ p * r ^ 3 + c %/ p * r ^ 2 + d %/ p * r))); ring.
qed.

lemma lanes_start r msg : step4 r 0 msg = combine r (block msg 0) (block msg 1) (block msg 2) (block msg 3).
proof. by rewrite horner. qed.

lemma lanes_continue r a b c d msg :
  step4 r (combine r a b c d) msg =
  combine r (lane_step r a (block msg 0)) (lane_step r b (block msg 1))
            (lane_step r c (block msg 2)) (lane_step r d (block msg 3)).
proof.
  rewrite /lane_step combine_reduced {1}/combine /step4 step_reduced.
  have := horner r (a * r ^ 4 + b * r ^ 3 + c * r ^ 2 + d * r) msg.
  by rewrite /step4 /combine => ->; congr; congr; ring.
qed.

(* --- The two loops run in step. --- *)
equiv groups_lanes : Split.groups ~ FourLanes.groups : ={r, msg} ==> ={res}.
proof.
  proc; while (={r, msg} /\ h{1} = combine r{2} a{2} b{2} c{2} d{2}).
  + by auto; smt(lanes_continue).
  by auto; smt(lanes_start).
qed.

equiv split_lanes : Split.mac ~ FourLanes.mac : ={key, msg} ==> ={res}.
proof.
  proc; sim; sp.
  by if; [done | call groups_lanes | auto].
qed.

(* --- The hops compose. --- *)
equiv spec_lanes : Spec.mac ~ FourLanes.mac : ={key, msg} ==> ={res}.
proof.
  transitivity Loop.mac (={arg} ==> ={res}) (={arg} ==> ={res}); [smt() | done | by conseq spec_loop => /# |].
  transitivity Split.mac (={arg} ==> ={res}) (={arg} ==> ={res}); [smt() | done | by conseq loop_split => /# |].
  by conseq split_lanes => /#.
qed.
