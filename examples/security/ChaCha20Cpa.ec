(* If ChaCha20's block function is pseudorandom, its ciphertexts say nothing but their lengths,
   as long as no nonce is used twice. *)
require import AllCore DBool Distr DList FMap IntDiv List.
from Jasmin require import JWord.
require import ChaCha20Spec OneTimePad.

(* --- The assumption: it is hard to tell the keyed block function from a random one. --- *)
module type BlockOracle = { proc block(counter : W32.t, nonce : bytes) : bytes }.
module type BlockFunction = { proc init() : unit  include BlockOracle }.
module type Tester (F : BlockOracle) = { proc run() : bool }.

module KeyedBlocks : BlockFunction = {
  var key : bytes
  proc init() = { key <$ random_bytes 32; }
  proc block(counter : W32.t, nonce : bytes) : bytes = {
    return if size nonce = 12 then chacha20_block key counter nonce else [];
  }
}.

(* A random function, drawn as it is needed. *)
module RandomBlocks : BlockFunction = {
  var table : (W32.t * bytes, bytes) fmap
  proc init() = { table <- empty; }
  proc block(counter : W32.t, nonce : bytes) : bytes = {
    var fresh;
    if ((counter, nonce) \notin table) {
      fresh <$ random_bytes 64;
      table.[(counter, nonce)] <- fresh;
    }
    return if size nonce = 12 then oget table.[(counter, nonce)] else [];
  }
}.

module Prf (F : BlockFunction) (T : Tester) = {
  proc main() : bool = {
    var answer;
    F.init();
    answer <@ T(F).run();
    return answer;
  }
}.

(* --- Playing against a cipher. --- *)
module type Oracle = { proc encrypt(counter : W32.t, nonce msg : bytes) : bytes }.
module type Cipher = { proc init() : unit  include Oracle }.
module type Player (O : Oracle) = { proc run() : bool }.

(* Refuses a nonce that it has seen, and a message of more than 2^32 blocks, whose counter would repeat. *)
module Once (C : Oracle) = {
  var used : bytes list
  proc encrypt(counter : W32.t, nonce msg : bytes) : bytes = {
    var ciphertext <- [];
    if (size nonce = 12 /\ !nonce \in used /\ size msg <= 2 ^ 38) {
      used <- nonce :: used;
      ciphertext <@ C.encrypt(counter, nonce, msg);
    }
    return ciphertext;
  }
}.

module Play (C : Cipher) (P : Player) = {
  proc main() : bool = {
    var answer;
    C.init();
    Once.used <- [];
    answer <@ P(Once(C)).run();
    return answer;
  }
}.

module ChaCha20 : Cipher = {
  var key : bytes
  proc init() = { key <$ random_bytes 32; }
  proc encrypt(counter : W32.t, nonce msg : bytes) : bytes = {
    return chacha20 key counter nonce msg;
  }
}.

(* --- The reduction: it plays the same game, and asks its oracle for the key stream. --- *)
module FromBlocks (F : BlockOracle) : Cipher = {
  proc init() = { }
  proc encrypt(counter : W32.t, nonce msg : bytes) : bytes = {
    var block, blocks;
    blocks <- [];
    while (64 * size blocks < size msg) {
      block <@ F.block(counter + W32.of_int (size blocks), nonce);
      blocks <- rcons blocks block;
    }
    return xor msg (take (size msg) (flatten blocks));
  }
}.

module Reduction (P : Player) (F : BlockOracle) = {
  proc run = Play(FromBlocks(F), P).main
}.

(* --- The ciphers that the later games use. --- *)
module FreshPad : Cipher = {
  proc init() = { }
  proc encrypt(counter : W32.t, nonce msg : bytes) : bytes = {
    var ciphertext;
    ciphertext <@ Pad.encrypt(msg);
    return ciphertext;
  }
}.

module Noise : Cipher = {
  proc init() = { }
  proc encrypt(counter : W32.t, nonce msg : bytes) : bytes = {
    var ciphertext;
    ciphertext <@ Pad.noise(size msg);
    return ciphertext;
  }
}.

(* --- Hop 1: with the keyed function, the reduction computes ChaCha20. --- *)
op blocks_of (key : bytes) (counter : W32.t) (nonce : bytes) (n : int) : bytes list =
  mkseq (fun i => chacha20_block key (counter + W32.of_int i) nonce) n.

lemma stream_of_blocks key counter nonce n : 0 <= n =>
  flatten (blocks_of key counter nonce n) = mkseq (key_stream key counter nonce) (64 * n).
proof.
  rewrite /blocks_of; elim: n => [|n positive ih]; first by rewrite /= !mkseq0 flatten_nil.
  rewrite mkseqS // flatten_rcons ih mulzDr /= mkseq_add 1,2:/#; congr.
  rewrite -{1}(mkseq_nth W8.zero (chacha20_block _ _ _)) size_block.
  by apply eq_in_mkseq => i inside; rewrite /key_stream /= /#.
qed.

lemma chacha20_is_xor key counter nonce msg n : size msg <= 64 * n =>
  chacha20 key counter nonce msg = xor msg (take (size msg) (flatten (blocks_of key counter nonce n))).
proof.
  have positive := size_ge0 msg; move=> enough; rewrite stream_of_blocks 1:/# take_mkseq 1:/#.
  have sized : size (mkseq (key_stream key counter nonce) (size msg)) = size msg by rewrite size_mkseq /#.
  apply (eq_from_nth W8.zero); rewrite size_chacha20 ?size_xor ?sized // => i inside.
  by rewrite /chacha20 /xor (nth_map (W8.zero, W8.zero)) 1:size_zip ?sized // nth_zip ?sized //= !nth_mkseq.
qed.

lemma use_the_oracle (P <: Player {-Once, -ChaCha20, -KeyedBlocks}) &m :
  Pr[Play(ChaCha20, P).main() @ &m : res] = Pr[Prf(KeyedBlocks, Reduction(P)).main() @ &m : res].
proof.
  byequiv => //; proc; inline *; wp.
  call (_ : ={Once.used} /\ ChaCha20.key{1} = KeyedBlocks.key{2}); last by auto.
  proc; sp; if => //; inline *; wp.
  while{2} (size nonce0 = 12 /\ blocks = blocks_of KeyedBlocks.key counter0 nonce0 (size blocks)){2}
           (size msg0 - 64 * size blocks){2}.
  + auto => &2 [# -> so_far _ <-] /=; rewrite size_rcons /blocks_of mkseqS 1:size_ge0 -/(blocks_of _ _ _ _).
    by rewrite -so_far /=; clear so_far => /#.
  auto => /> &2 *; split=> [|blocks]; first by rewrite /blocks_of mkseq0.
  by split=> [/# | enough ->]; apply chacha20_is_xor => /#.
qed.

(* --- Hop 3: under a new nonce, each block of the random function is a new sample. --- *)
clone DList.Program as Blocks with type t <- bytes, op d <- random_bytes 64 proof *.

lemma cut_blocks n k : 0 <= n <= 64 * k =>
  dmap (dlist (random_bytes 64) k) (fun blocks => take n (flatten blocks)) = random_bytes n.
proof.
  move=> enough; rewrite -(dmap_comp flatten (take n)) /random_bytes dlist_dlist 1,2:/#.
  rewrite -!/(random_bytes _) (_ : 64 * k = n + (64 * k - n)) 1:/#.
  by rewrite take_random_bytes /#.
qed.

module BlockByBlock = {
  proc encrypt(msg : bytes) : bytes = {
    var blocks, pad;
    blocks <@ Blocks.LoopSnoc.sample((size msg + 63) %/ 64);
    pad <- take (size msg) (flatten blocks);
    return xor msg pad;
  }
}.

equiv all_at_once : BlockByBlock.encrypt ~ Pad.encrypt : ={msg} ==> ={res}.
proof.
  proc; rewrite equiv [{1} 1 -Blocks.Sample_LoopSnoc_eq]; inline *; sp.
  conseq (_ : _ ==> ={pad}) => //; rndsem*{1} 0; rnd; skip => &1 &2 [-> ->] /=.
  by rewrite cut_blocks; smt(size_ge0).
qed.

op only_nonces (used : bytes list) (table : (W32.t * bytes, bytes) fmap) : bool =
  forall counter nonce, (counter, nonce) \in table => nonce \in used.

lemma counters_differ (counter : W32.t) i j : 0 <= i < j < 4294967296 =>
  counter + W32.of_int i <> counter + W32.of_int j.
proof. by move=> inside; apply/negP => /W32.WRingA.addrI /(congr1 W32.to_uint); rewrite !W32.of_uintK /= /#. qed.

equiv new_nonce (used : bytes list) : FromBlocks(RandomBlocks).encrypt ~ BlockByBlock.encrypt :
  ={msg} /\ (size nonce = 12 /\ !nonce \in used /\ size msg <= 2 ^ 38 /\ only_nonces used RandomBlocks.table){1}
  /\ Once.used{1} = nonce{1} :: used ==> ={res} /\ only_nonces Once.used{1} RandomBlocks.table{1}.
proof.
  proc; inline *; wp.
  while (={msg} /\ blocks{1} = l{2} /\ i{2} = size l{2} /\ n{2} = (size msg{2} + 63) %/ 64 /\
    (size nonce = 12 /\ size msg <= 2 ^ 38 /\ nonce \in Once.used /\ only_nonces Once.used RandomBlocks.table /\
     forall j, size blocks <= j < 4294967296 => (counter + W32.of_int j, nonce) \notin RandomBlocks.table){1});
    last first.
  + auto => /> &1 &2 _ new _ only; split; last by move: (size msg{2}) => length /#.
    by split=> [c n /only /= -> // | j _ _]; apply (contra _ _ (only _ _) new).
  rcondt{1} 3; first by auto => /> /#.
  auto => /> &1 &2 sized short listed only unused more _ block _.
  rewrite get_set_sameE cats1 /= size_rcons /only_nonces /=.
  split; last by clear only unused listed; move: (size msg{2}) (size l{2}) => length count /#.
  split=> [c n | j later inside]; rewrite mem_set; first by case=> [/only | [_ ->]].
  have := unused j; have := counters_differ counter{1} (size l{2}) j; have := size_ge0 l{2}.
  by clear only unused listed => /#.
qed.

lemma nonces_never_repeat (P <: Player {-Once, -RandomBlocks}) &m :
  Pr[Prf(RandomBlocks, Reduction(P)).main() @ &m : res] = Pr[Play(FreshPad, P).main() @ &m : res].
proof.
  byequiv => //; proc; inline *; wp.
  call (_ : ={Once.used} /\ only_nonces Once.used{1} RandomBlocks.table{1}); last by auto => /> counter nonce;
    rewrite mem_empty.
  proc; sp; if => //; inline{2} FreshPad.encrypt; rewrite equiv [{2} 5 -all_at_once].
  by exlim Once.used{1} => used; wp; call (new_nonce used); auto.
qed.

(* --- Hop 4: the one-time pad. --- *)
lemma pad_hides_the_message (P <: Player {-Once}) &m :
  Pr[Play(FreshPad, P).main() @ &m : res] = Pr[Play(Noise, P).main() @ &m : res].
proof.
  byequiv => //; proc; call (_ : ={Once.used}); last by inline *; auto.
  by proc; sp; if => //; inline FreshPad.encrypt Noise.encrypt; wp; call pad_is_noise; auto.
qed.

(* Whoever tells ChaCha20 from noise makes the reduction tell the block function from a random one,
   just as well. That difference is hop 2, the only one with a cost. *)
lemma chacha20_is_noise (P <: Player {-Once, -ChaCha20, -KeyedBlocks, -RandomBlocks}) &m :
  Pr[Play(ChaCha20, P).main() @ &m : res] - Pr[Play(Noise, P).main() @ &m : res]
  = Pr[Prf(KeyedBlocks, Reduction(P)).main() @ &m : res] - Pr[Prf(RandomBlocks, Reduction(P)).main() @ &m : res].
proof. by rewrite (use_the_oracle P) (nonces_never_repeat P) (pad_hides_the_message P). qed.

(* --- IND-CPA: the adversary offers pairs of messages, and guesses which side is encrypted. --- *)
module type PairOracle = { proc encrypt(counter : W32.t, nonce msg0 msg1 : bytes) : bytes }.
module type Adversary (O : PairOracle) = { proc guess() : bool }.

module Side (O : Oracle) = {
  var secret : bool
  proc encrypt(counter : W32.t, nonce msg0 msg1 : bytes) : bytes = {
    var ciphertext <- [];
    if (size msg0 = size msg1) { ciphertext <@ O.encrypt(counter, nonce, if secret then msg1 else msg0); }
    return ciphertext;
  }
}.

module Cpa (A : Adversary) (O : Oracle) = {
  proc run() : bool = {
    var guess;
    Side.secret <$ {0,1};
    guess <@ A(Side(O)).guess();
    return guess = Side.secret;
  }
}.

module Blind (A : Adversary) = {
  proc main() : bool = {
    var guess, secret;
    Once.used <- [];
    Side.secret <- false;
    guess <@ A(Side(Once(Noise))).guess();
    secret <$ {0,1};
    return guess = secret;
  }
}.

(* Noise does not depend on the secret, so the coin can be tossed after the guess. *)
lemma noise_is_a_coin_toss (A <: Adversary {-Once, -Side}) &m :
  (forall (O <: PairOracle {-A}), islossless O.encrypt => islossless A(O).guess) =>
  Pr[Play(Noise, Cpa(A)).main() @ &m : res] = 1%r / 2%r.
proof.
  move=> ends; have -> : Pr[Play(Noise, Cpa(A)).main() @ &m : res] = Pr[Blind(A).main() @ &m : res].
  + byequiv => //; proc; inline *; swap{2} 4 -3; wp; call (_ : ={Once.used}); last by auto.
    proc; sp; if => //; inline Once(Noise).encrypt; sp; if => [/# | | ]; last by auto.
    inline *; auto => /> &1 &2 same_size.
    by rewrite !(fun_if List.size) same_size !if_same.
  byphoare => //; proc; rnd (pred1 guess); call (ends (Side(Once(Noise))) _).
  + by islossless; exact random_bytes_ll.
  by auto => />; smt(dbool1E).
qed.

(* The theorem, for every adversary that ends if its oracle does. *)
lemma chacha20_ind_cpa (A <: Adversary {-Once, -Side, -ChaCha20, -KeyedBlocks, -RandomBlocks}) &m :
  (forall (O <: PairOracle {-A}), islossless O.encrypt => islossless A(O).guess) =>
  `|Pr[Play(ChaCha20, Cpa(A)).main() @ &m : res] - 1%r / 2%r|
  <= `|Pr[Prf(KeyedBlocks, Reduction(Cpa(A))).main() @ &m : res]
       - Pr[Prf(RandomBlocks, Reduction(Cpa(A))).main() @ &m : res]|.
proof. by move=> ends; rewrite -(chacha20_is_noise (Cpa(A))) (noise_is_a_coin_toss A &m ends). qed.
