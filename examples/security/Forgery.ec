(* Poly1305 with a one-time key cannot be forged, however long the forger computes. *)
require import AllCore Distr IntDiv List.
from Jasmin require import JWord.
require import OneTimePad Poly1305Spec Poly1305Hash.

(* --- The game. --- *)
module type Mac = {
  proc tag(key msg : bytes) : bytes
  proc verify(key msg tag : bytes) : bool
}.

module type Forger = {
  proc choose() : bytes
  proc forge(tag : bytes) : bytes * bytes
}.

(* The forger sees the tag of a message of its choice, and wins with a tag for any other.
   Both messages are cut to `limit` bytes. *)
module Forgery (M : Mac) (A : Forger) = {
  proc main(limit : int) : bool = {
    var key, msg, tag, other, guess, accepted;
    key <$ random_bytes 32;
    msg <@ A.choose();
    tag <@ M.tag(key, take limit msg);
    (other, guess) <@ A.forge(tag);
    accepted <@ M.verify(key, take limit other, guess);
    return accepted /\ take limit other <> take limit msg;
  }
}.

module Poly1305 : Mac = {
  proc tag(key msg : bytes) : bytes = { return poly1305 key msg; }
  proc verify(key msg tag : bytes) : bool = { return tag = poly1305 key msg; }
}.

(* --- Hop 1: the key is two words, and a tag is a hash plus s. --- *)
module TwoWords (A : Forger) = {
  proc main(limit : int) : bool = {
    var r, s, key, msg, tag, other, guess, accepted;
    r <$ W128.dword;
    s <$ W128.dword;
    key <- bytes_of r ++ bytes_of s;
    msg <@ A.choose();
    tag <- hash r (take limit msg) + s;
    (other, guess) <@ A.forge(bytes_of tag);
    accepted <- guess = bytes_of (hash r (take limit other) + s);
    return accepted /\ take limit other <> take limit msg;
  }
}.

lemma split_the_key (A <: Forger) length &m :
  Pr[Forgery(Poly1305, A).main(length) @ &m : res] = Pr[TwoWords(A).main(length) @ &m : res].
proof.
  byequiv => //; proc; inline *.
  seq 1 3 : (={glob A, limit, key} /\ (key = bytes_of r ++ bytes_of s){2}).
  + conseq (_ : _ ==> ={key}) _ (_ : true ==> key = bytes_of r ++ bytes_of s) => //; first by auto.
    by rndsem*{2} 0; rnd; skip => />; rewrite random_key.
  wp; call (_ : true); wp; call (_ : true); skip => /> &2 msg.
  by rewrite poly1305_is_hash_plus_s /= => result; rewrite poly1305_is_hash_plus_s.
qed.

(* --- Hop 2: s is a one-time pad, so the tag is random and says nothing about r. --- *)
module RandomTag (A : Forger) = {
  proc main(limit : int) : bool = {
    var r, s, msg, tag, other, guess, accepted;
    r <$ W128.dword;
    msg <@ A.choose();
    tag <$ W128.dword;
    (other, guess) <@ A.forge(bytes_of tag);
    s <- tag - hash r (take limit msg);
    accepted <- guess = bytes_of (hash r (take limit other) + s);
    return accepted /\ take limit other <> take limit msg;
  }
}.

lemma hide_the_hash (A <: Forger) length &m :
  Pr[TwoWords(A).main(length) @ &m : res] = Pr[RandomTag(A).main(length) @ &m : res].
proof.
  byequiv => //; proc; kill{1} 3; first by auto.
  swap{1} 2 1.
  seq 2 2 : (={glob A, limit, r, msg}); first by sim.
  wp; call (_ : true); wp.
  rnd (fun s => hash r{1} (take limit{1} msg{1}) + s) (fun tag => tag - hash r{1} (take limit{1} msg{1})).
  skip => /> &2; split=> [tag _ | _ s _]; first by rewrite subtract_and_add.
  by rewrite add_and_subtract.
qed.

(* --- Hop 3: nothing reads r until the forger has answered, so it can be drawn then. --- *)
module LateKey (A : Forger) = {
  proc main(limit : int) : bool = {
    var r, s, msg, tag, other, guess, accepted;
    msg <@ A.choose();
    tag <$ W128.dword;
    (other, guess) <@ A.forge(bytes_of tag);
    r <$ W128.dword;
    s <- tag - hash r (take limit msg);
    accepted <- guess = bytes_of (hash r (take limit other) + s);
    return accepted /\ take limit other <> take limit msg;
  }
}.

lemma draw_r_last (A <: Forger) length &m :
  Pr[RandomTag(A).main(length) @ &m : res] = Pr[LateKey(A).main(length) @ &m : res].
proof. by byequiv => //; proc; swap{1} 1 3; sim. qed.

(* --- The last game: whatever the forger said, few values of r make it right. --- *)
lemma late_key_bound (A <: Forger) (length : int) &m : 0 <= length =>
  Pr[LateKey(A).main(length) @ &m : res] <= epsilon length.
proof.
  move=> positive; byphoare (_ : limit = length ==> res) => //; proc; wp; rnd.
  conseq (_ : _ ==> true) => // &hr -> guess msg other tag /=.
  by apply one_guess; rewrite ?size_take_le.
qed.

(* The theorem. *)
lemma forgery_bound (A <: Forger) (limit : int) &m : 0 <= limit =>
  Pr[Forgery(Poly1305, A).main(limit) @ &m : res] <= (8 * ((limit + 15) %/ 16))%r / (2 ^ 106)%r.
proof.
  rewrite (split_the_key A) (hide_the_hash A) (draw_r_last A) => /(late_key_bound A limit &m).
  by rewrite /epsilon.
qed.
