(* ChaCha20-Poly1305, as RFC 8439 sections 2.6 and 2.8 build it from its two parts.
   AeadExample.ec computes with these definitions. *)
require import AllCore IntDiv List.
from Jasmin require import JWord.
require import ChaCha20Spec Poly1305Spec.

(* --- 2.6: block 0 makes the Poly1305 key. --- *)
op one_time_key (key nonce : bytes) : bytes = take 32 (chacha20_block key W32.zero nonce).

(* --- 2.8: the tag covers the associated data, the ciphertext and their two lengths. --- *)
op [opaque smt_opaque] padded (bs : bytes) : bytes = bs ++ nseq ((- size bs) %% 16) W8.zero.

op [opaque smt_opaque] length_of (bs : bytes) : bytes = W8u8.to_list (W64.of_int (size bs)).

op [opaque smt_opaque] mac_data (ad ciphertext : bytes) : bytes =
  padded ad ++ padded ciphertext ++ length_of ad ++ length_of ciphertext.

op authenticate (key nonce ad ciphertext : bytes) : bytes =
  poly1305 (one_time_key key nonce) (mac_data ad ciphertext).

op [opaque smt_opaque] seal (key nonce ad msg : bytes) : bytes =
  let ciphertext = chacha20 key W32.one nonce msg in
  ciphertext ++ authenticate key nonce ad ciphertext.

op [opaque smt_opaque] open (key nonce ad sealed : bytes) : bytes option =
  let ciphertext = take (size sealed - 16) sealed in
  if 16 <= size sealed /\ drop (size sealed - 16) sealed = authenticate key nonce ad ciphertext
  then Some (chacha20 key W32.one nonce ciphertext) else None.

(* --- First consequences. --- *)
lemma size_tag key msg : size (poly1305 key msg) = 16.
proof. by rewrite /poly1305 /tag. qed.

lemma size_seal key nonce ad msg : size (seal key nonce ad msg) = size msg + 16.
proof. by rewrite /seal /= size_cat size_chacha20 size_tag. qed.

lemma open_parts key nonce ad (ciphertext tag : bytes) : size tag = 16 =>
  open key nonce ad (ciphertext ++ tag) =
  if tag = authenticate key nonce ad ciphertext then Some (chacha20 key W32.one nonce ciphertext) else None.
proof. by move=> sized; rewrite /open size_cat sized /= take_size_cat // drop_size_cat //; smt(size_ge0). qed.

lemma open_seal key nonce ad msg : open key nonce ad (seal key nonce ad msg) = Some msg.
proof. by rewrite /seal /= open_parts 1:size_tag //= chacha20_twice. qed.
