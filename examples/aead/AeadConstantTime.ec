(* Both exported AEAD functions are constant-time: two runs take the same branches and use
   the same addresses. A leakage model returns the list of those as its first result.
   Only the addresses and the lengths are public. Memory, with the key and the message, may differ. *)
require import AllCore.
from Jasmin require import JModel_x86.
require Aead_ct Aead AeadCorrect.

equiv aead_seal_constant_time :
  Aead_ct.M.aead_seal ~ Aead_ct.M.aead_seal :
  ={out, in_0, len, ad, adlen, key_nonce} ==> ={res}.
proof. proc; inline *; simplify; sim. qed.

(* Decryption runs on one side only if the verdicts differ, and the judgement below still needs it to end. *)
lemma leaking_encrypt_ends : islossless Aead_ct.M.encrypt.
proof.
  have same : equiv [Aead_ct.M.encrypt ~ Aead.M.encrypt : ={arg, Glob.mem} ==> ={Glob.mem}].
  + by proc; inline [-tuple] *; simplify; sim.
  by conseq same AeadCorrect.encrypt_ends => // &1 _; exists Glob.mem{1} arg{1}.
qed.

(* Opening branches on whether the tag is right, which is its result. It leaks nothing else. *)
equiv aead_open_constant_time :
  Aead_ct.M.aead_open ~ Aead_ct.M.aead_open :
  ={out, in_0, inlen, ad, adlen, key_nonce} ==> res{1}.`2 = res{2}.`2 => res{1}.`1 = res{2}.`1.
proof.
  proc; sp; if => //; last by auto.
  seq 9 9 : (={leak, leak_0, out, in_0, len, key_nonce}).
  + conseq (_ : ={leak, out, in_0, inlen, ad, adlen, key_nonce} ==> _) => //.
    by inline [-tuple] *; simplify; sim.
  wp; sp; if{1}; if{2}; wp; last by auto => /#.
  + call (_ : ={arg} ==> ={res}); first by proc; inline *; simplify; sim.
    by auto => /#.
  + by call{1} leaking_encrypt_ends; auto => /#.
  by call{2} leaking_encrypt_ends; auto => /#.
qed.
