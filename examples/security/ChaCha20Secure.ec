(* IND-CPA, for the model that jasmin2ec extracts from chacha20.jazz. *)
require import AllCore IntDiv List.
from Jasmin require import JModel_x86.
require import OneTimePad ChaCha20Spec Buffers Streams ChaCha20Cpa Calling.
require Chacha20_xor ChaCha20Correct.

(* The nonce is at address 16, the key at 32 and the message at 64, where it is encrypted in place. *)
module ChaCha20Code : Cipher = {
  proc init = ChaCha20.init
  proc encrypt(counter : W32.t, nonce msg : bytes) : bytes = {
    Glob.mem <- stores (stores (stores Glob.mem 16 nonce) 32 ChaCha20.key) 64 msg;
    Chacha20_xor.M.chacha20_xor(W64.of_int 64, W64.of_int 64, W64.of_int (size msg), W64.of_int 32,
      W64.of_int 16, counter);
    return read Glob.mem 64 (size msg);
  }
}.

equiv same_ciphertext : ChaCha20Code.encrypt ~ ChaCha20.encrypt :
  ={counter, nonce, msg, ChaCha20.key} /\ (size ChaCha20.key = 32 /\ size nonce = 12
    /\ size msg <= 2 ^ 38){1} ==> ={res}.
proof.
  proc; sp; ecall{1} (ChaCha20Correct.chacha20_correct
    (encrypted Glob.mem (W64.of_int 64) (W64.of_int 64) (W64.of_int (size msg)) (W64.of_int 32)
      (W64.of_int 16) counter){1}).
  skip => &1 &2 /= [mem [# -> -> -> -> -> key_size nonce_size short]].
  rewrite /can_encrypt /buffers /fits /separate /encrypted length_fits /= 1:/#.
  split=> [/# | _ _ ->]; rewrite read_back 1:size_chacha20 1:size_read 1:size_ge0 //.
  by rewrite read_back // !(read_below _ _ _ 64) // read_back // read_below // read_back.
qed.

(* The adversary cannot read memory, where the key is. *)
lemma chacha20_code_ind_cpa (A <: Adversary {-Glob, -Once, -Side, -ChaCha20, -KeyedBlocks, -RandomBlocks}) &m :
  (forall (O <: PairOracle {-A}), islossless O.encrypt => islossless A(O).guess) =>
  `|Pr[Play(ChaCha20Code, Cpa(A)).main() @ &m : res] - 1%r / 2%r|
  <= `|Pr[Prf(KeyedBlocks, Reduction(Cpa(A))).main() @ &m : res]
       - Pr[Prf(RandomBlocks, Reduction(Cpa(A))).main() @ &m : res]|.
proof.
  have -> : Pr[Play(ChaCha20Code, Cpa(A)).main() @ &m : res] = Pr[Play(ChaCha20, Cpa(A)).main() @ &m : res];
    last exact (chacha20_ind_cpa A &m).
  byequiv => //; proc; inline *; wp.
  call (_ : ={Once.used, Side.secret, ChaCha20.key} /\ size ChaCha20.key{1} = 32);
    last by auto => /> key; rewrite in_random_bytes.
  proc; sp; if => //; call (_ : ={Once.used, ChaCha20.key} /\ size ChaCha20.key{1} = 32); last by auto.
  by sp; if => //; call same_ciphertext; auto.
qed.
