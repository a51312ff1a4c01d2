(* The premises of the security theorems can be met, and their games can be won. Each adversary here
   is covered by a theorem, and wins every time against a scheme that is broken. *)
require import AllCore DBool Distr FMap IntDiv List.
from Jasmin require import JWord.
require import OneTimePad ChaCha20Spec Poly1305Spec Poly1305Hash Forgery ChaCha20Cpa AeadSecure.

(* --- A forger that offers the tag it was given for another message. --- *)
module Reuse : Forger = {
  proc choose() : bytes = { return []; }
  proc forge(tag : bytes) : bytes * bytes = { return ([W8.zero], tag); }
}.

lemma reuse_fails &m : Pr[Forgery(Poly1305, Reuse).main(16) @ &m : res] <= 8%r / (2 ^ 106)%r.
proof. by have /= := forgery_bound Reuse 16 &m. qed.

module IgnoresTheMessage : Mac = {
  proc tag(key msg : bytes) : bytes = { return drop 16 key; }
  proc verify(key msg tag : bytes) : bool = { return tag = drop 16 key; }
}.

lemma reuse_wins &m : Pr[Forgery(IgnoresTheMessage, Reuse).main(16) @ &m : res] = 1%r.
proof. by byphoare (_ : limit = 16 ==> _) => //; proc; inline *; auto => />; exact random_bytes_ll. qed.

(* --- An adversary that hopes to see its message again. --- *)
op [opaque] some_nonce : bytes = nseq 12 W8.zero.

lemma size_some_nonce : size some_nonce = 12.
proof. by rewrite /some_nonce size_nseq. qed.

module (Look : Adversary) (O : PairOracle) = {
  proc guess() : bool = {
    var ciphertext;
    ciphertext <@ O.encrypt(W32.zero, some_nonce, [W8.zero], [W8.one]);
    return ciphertext = [W8.one];
  }
}.

lemma look_fails &m :
  `|Pr[Play(ChaCha20, Cpa(Look)).main() @ &m : res] - 1%r / 2%r|
  <= `|Pr[Prf(KeyedBlocks, Reduction(Cpa(Look))).main() @ &m : res]
       - Pr[Prf(RandomBlocks, Reduction(Cpa(Look))).main() @ &m : res]|.
proof. by apply (chacha20_ind_cpa Look) => O ends; islossless. qed.

module Plaintext : Cipher = {
  proc init() = { }
  proc encrypt(counter : W32.t, nonce msg : bytes) : bytes = { return msg; }
}.

lemma look_wins &m : Pr[Play(Plaintext, Cpa(Look)).main() @ &m : res] = 1%r.
proof.
  byphoare => //; proc; inline *; wp; rnd predT; auto => />.
  by rewrite dbool_ll size_some_nonce /= => -[] //=; rewrite W8.to_uint_eq.
qed.

(* --- An attacker that makes up a tag. --- *)
module (Bluff : Attacker) (O : SealOracle) = {
  proc attack() : bool * bytes * bytes * bytes * bytes = { return (false, some_nonce, [], [], bytes_of W128.zero); }
}.

lemma bluff_fails &m : Sealer.limit{m} = 1024 =>
  `|Pr[Attack(ChaCha20Poly1305, Bluff).main() @ &m : res] - Pr[Attack(Ideal, Bluff).main() @ &m : res]|
  <= `|Pr[Prf(KeyedBlocks, Reduction(AsPlayer(Bluff))).main() @ &m : res]
       - Pr[Prf(RandomBlocks, Reduction(AsPlayer(Bluff))).main() @ &m : res]| + epsilon 1070.
proof. by move=> limit; have := aead_bound Bluff &m; rewrite limit /=. qed.

module Credulous : Aead = {
  include Ideal [init, seal]
  proc accepts(nonce ad ciphertext tag : bytes) : bool = { return true; }
}.

lemma bluff_wins &m : Sealer.limit{m} = 1024 =>
  Pr[Attack(Credulous, Bluff).main() @ &m : res] - Pr[Attack(Ideal, Bluff).main() @ &m : res] = 1%r.
proof.
  move=> limit; have -> : Pr[Attack(Ideal, Bluff).main() @ &m : res] = 0%r.
  + by byphoare => //; hoare; proc; inline *; auto.
  rewrite /=; byphoare (_ : Sealer.limit = 1024 ==> _) => //; proc; inline *; auto => />.
  by rewrite size_some_nonce size_bytes_of emptyE.
qed.
