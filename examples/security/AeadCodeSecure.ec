(* The bound for the AEAD, for the model that jasmin2ec extracts from aead.jazz. *)
require import AllCore FMap IntDiv List.
from Jasmin require import JModel_x86.
require import OneTimePad ChaCha20Spec Poly1305Spec AeadSpec Buffers Streams AeadCorrect.
require import Poly1305Hash ChaCha20Cpa AeadSecure Calling.

(* The key is at address 16, the nonce at 48, the associated data at 64 and the text at 2^40,
   where it is sealed or opened in place. *)
abbrev text_at = 1099511627776.

op loaded (mem : global_mem_t) (key nonce ad text : bytes) : global_mem_t =
  stores (stores (stores (stores mem 16 key) 48 nonce) 64 ad) text_at text.

module AeadCode : Aead = {
  proc init = ChaCha20Poly1305.init
  proc seal(nonce ad msg : bytes) : bytes = {
    Glob.mem <- loaded Glob.mem ChaCha20Poly1305.key nonce ad msg;
    AeadModel.aead_seal(W64.of_int text_at, W64.of_int text_at, W64.of_int (size msg),
      W64.of_int 64, W64.of_int (size ad), W64.of_int 16);
    return read Glob.mem text_at (size msg + 16);
  }
  proc accepts(nonce ad ciphertext tag : bytes) : bool = {
    var valid;
    Glob.mem <- loaded Glob.mem ChaCha20Poly1305.key nonce ad (ciphertext ++ tag);
    valid <@ AeadModel.aead_open(W64.of_int text_at, W64.of_int text_at, W64.of_int (size (ciphertext ++ tag)),
      W64.of_int 64, W64.of_int (size ad), W64.of_int 16);
    return valid <> W64.zero;
  }
}.

lemma read_loaded mem (key nonce ad text : bytes) : size key = 32 => size nonce = 12 => size ad + size text <= 2 ^ 38 =>
  let now = loaded mem key nonce ad text in
  key_at now (W64.of_int 16) = key /\ nonce_at now (W64.of_int 16) = nonce
  /\ read now 64 (size ad) = ad /\ read now text_at (size text) = text.
proof.
  move=> /= key_size nonce_size short; rewrite /key_at /nonce_at /loaded /= (read_back _ text_at) //=.
  rewrite !(read_below _ _ _ text_at) //; first by have := size_ge0 text => /#.
  by rewrite read_back // !(read_below _ _ _ 64) // read_back // read_below // read_back.
qed.

equiv same_sealed : AeadCode.seal ~ ChaCha20Poly1305.seal : ={nonce, ad, msg, ChaCha20Poly1305.key}
  /\ (size ChaCha20Poly1305.key = 32 /\ size nonce = 12 /\ size ad + size msg <= 2 ^ 38){1} ==> ={res}.
proof.
  proc; sp; ecall{1} (seal_correct (with_sealed Glob.mem (W64.of_int text_at) (W64.of_int text_at)
    (W64.of_int (size msg)) (W64.of_int 64) (W64.of_int (size ad)) (W64.of_int 16)){1}).
  skip => &1 &2 /= [mem [# -> -> -> -> -> key_size nonce_size short]].
  have some_ad := size_ge0 ad{2}; have some_msg := size_ge0 msg{2}.
  rewrite /can_seal /buffers /fits /separate /disjoint /with_sealed !length_fits /= 1,2:/#.
  have /= [# -> -> -> ->] := read_loaded mem _ _ _ _ key_size nonce_size short.
  by split=> [/# | _ _ ->]; rewrite read_back 1:size_seal.
qed.

equiv same_acceptance : AeadCode.accepts ~ ChaCha20Poly1305.accepts : ={nonce, ad, ciphertext, tag, ChaCha20Poly1305.key}
  /\ (size ChaCha20Poly1305.key = 32 /\ size nonce = 12 /\ size ad + size (ciphertext ++ tag) <= 2 ^ 38){1} ==> ={res}.
proof.
  proc; sp; ecall{1} (open_correct Glob.mem{1} text_at (open ChaCha20Poly1305.key nonce ad (ciphertext ++ tag)){1}).
  skip => &1 &2 /= [mem [# -> -> -> -> -> -> key_size nonce_size]]; move: (ciphertext{2} ++ tag{2}) => sealed short.
  have some_ad := size_ge0 ad{2}; have some_sealed := size_ge0 sealed.
  rewrite /can_open /buffers /fits /separate /opened !length_fits /= 1,2:/#.
  have /= [# -> -> -> ->] /= := read_loaded mem _ _ _ _ key_size nonce_size short.
  split=> [/# | _ valid after]; move: (open _ _ _ _) => answer.
  by case: answer => [|msg] /= [-> _]; rewrite ?W64.to_uint_eq.
qed.

(* The attacker cannot read memory, where the key is. *)
lemma aead_code_bound (A <: Attacker {-Glob, -Sealer, -ChaCha20Poly1305, -Assemble, -RandomTags, -Table.RO, -Table.FRO,
  -Once, -ChaCha20, -KeyedBlocks, -RandomBlocks}) &m :
  0 <= Sealer.limit{m} <= 2 ^ 38 - 64 =>
  `|Pr[Attack(AeadCode, A).main() @ &m : res] - Pr[Attack(Ideal, A).main() @ &m : res]|
  <= `|Pr[Prf(KeyedBlocks, Reduction(AsPlayer(A))).main() @ &m : res]
       - Pr[Prf(RandomBlocks, Reduction(AsPlayer(A))).main() @ &m : res]|
     + epsilon (Sealer.limit{m} + 46).
proof.
  move=> small; have -> : Pr[Attack(AeadCode, A).main() @ &m : res] = Pr[Attack(ChaCha20Poly1305, A).main() @ &m : res];
    last exact (aead_bound A &m small).
  case: small => _ small; byequiv => //; proc.
  seq 3 3 : (={Sealer.limit, Sealer.log, Sealer.guess, ChaCha20Poly1305.key, nonce, ad, ciphertext, tag}
    /\ (size ChaCha20Poly1305.key = 32 /\ Sealer.limit <= 2 ^ 38 - 64){1}).
  + call (_ : ={Sealer.limit, Sealer.log, ChaCha20Poly1305.key}
      /\ (size ChaCha20Poly1305.key = 32 /\ Sealer.limit <= 2 ^ 38 - 64){1});
      last by inline *; auto => /> key; rewrite in_random_bytes.
    by proc; sp; if => //; wp; call same_sealed; auto => /> /#.
  by sp; if => //; call same_acceptance; auto => /> &2; rewrite size_cat /#.
qed.
