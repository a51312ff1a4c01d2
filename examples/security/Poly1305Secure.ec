(* The forgery bound, for the model that jasmin2ec extracts from poly1305.jazz. *)
require import AllCore IntDiv List.
from Jasmin require import JModel_x86.
require import OneTimePad Poly1305Spec Buffers ScalarCorrect Forgery Calling.
require Poly1305_fast Poly1305Correct.

(* The tag is at address 16, the key at 32 and the message at 64. The rest of memory may hold anything. *)
module Poly1305Code : Mac = {
  proc tag(key msg : bytes) : bytes = {
    Glob.mem <- stores (stores Glob.mem 32 key) 64 msg;
    Poly1305_fast.M.poly1305(W64.of_int 16, W64.of_int 64, W64.of_int (size msg), W64.of_int 32);
    return read Glob.mem 16 16;
  }
  proc verify(key msg guess : bytes) : bool = {
    var valid <- W64.zero;
    if (size guess = 16) {
      Glob.mem <- stores (stores (stores Glob.mem 16 guess) 32 key) 64 msg;
      valid <@ Poly1305_fast.M.poly1305_verify(W64.of_int 16, W64.of_int 64, W64.of_int (size msg), W64.of_int 32);
    }
    return valid <> W64.zero;
  }
}.

equiv same_tag : Poly1305Code.tag ~ Poly1305.tag : ={key, msg} /\ size key{1} = 32 /\ size msg{1} <= 2 ^ 63 ==> ={res}.
proof.
  proc; sp; ecall{1} (Poly1305Correct.poly1305_correct
    (with_tag Glob.mem (W64.of_int 16) (W64.of_int 64) (W64.of_int (size msg)) (W64.of_int 32)){1}).
  skip => &1 &2 /= [mem [# -> -> -> sized short]]; rewrite /callable /fits /with_tag length_fits //=.
  split=> [/# | _ _ ->]; rewrite (read_back _ 16) 1:/poly1305 1:/tag //.
  by rewrite read_below // !read_back.
qed.

equiv same_verdict : Poly1305Code.verify ~ Poly1305.verify :
  ={arg} /\ size key{1} = 32 /\ size msg{1} <= 2 ^ 63 ==> ={res}.
proof.
  proc; sp; if{1}; last first.
  + skip => /> &2 _ _; have : size (poly1305 key{2} msg{2}) = 16 by rewrite /poly1305 /tag.
    by move: (poly1305 _ _) => right_tag /#.
  sp; ecall{1} (Poly1305Correct.verify_correct Glob.mem{1} (guess = poly1305 key msg){1}).
  skip => &1 &2 /= [mem [# -> _ -> -> -> sized short sixteen]]; rewrite /callable /fits length_fits //=.
  rewrite (read_back _ 64) // !(read_below _ _ _ 64) // (read_back _ 32) // read_below // read_back //=.
  by split=> [/# | _ valid ->]; case: (tag{2} = _); rewrite W64.to_uint_eq /b2i.
qed.

(* The forger cannot read memory, where the key is. *)
lemma poly1305_code_forgery_bound (A <: Forger {-Glob}) (length : int) &m : 0 <= length <= 2 ^ 63 =>
  Pr[Forgery(Poly1305Code, A).main(length) @ &m : res] <= (8 * ((length + 15) %/ 16))%r / (2 ^ 106)%r.
proof.
  move=> [positive small]; have := forgery_bound A length &m positive.
  suff -> : Pr[Forgery(Poly1305Code, A).main(length) @ &m : res] = Pr[Forgery(Poly1305,
    A).main(length) @ &m : res] by move=> bound; exact bound.
  have short : forall (bs : bytes), size (take length bs) <= 2 ^ 63.
  + by move=> bs; have := size_take_le length bs positive; move: small => /= /#.
  byequiv => //; proc; call same_verdict; call (_ : true); call same_tag; call (_ : true); auto => /> key.
  by rewrite in_random_bytes // => -> /= msg; rewrite short /= => result; rewrite short.
qed.
