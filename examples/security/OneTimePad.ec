(* The one-time pad is perfectly secret: the ciphertext is uniform, whatever the message is. *)
require import AllCore Distr DList List.
from Jasmin require import JWord.

(* n bytes, each uniform and independent of the others. *)
op random_bytes (n : int) : W8.t list distr = dlist W8.dword n.

op xor (xs ys : W8.t list) : W8.t list = map (fun (xy : W8.t * W8.t) => xy.`1 `^` xy.`2) (zip xs ys).

lemma random_bytes_ll n : is_lossless (random_bytes n).
proof. exact/dlist_ll/W8.dword_ll. qed.

lemma in_random_bytes n bs : 0 <= n => bs \in random_bytes n <=> size bs = n.
proof. by move=> positive; rewrite supp_dlist // allP; smt(W8.dword_fu). qed.

lemma equally_likely n xs ys : 0 <= n => size xs = n => size ys = n =>
  mu1 (random_bytes n) xs = mu1 (random_bytes n) ys.
proof. by move=> *; apply (dlist_uni _ n W8.dword_uni); apply in_random_bytes. qed.

lemma random_bytes_add m n : 0 <= m => 0 <= n =>
  random_bytes (m + n) = dlet (random_bytes m) (fun xs => dmap (random_bytes n) (fun ys => xs ++ ys)).
proof. by move=> *; rewrite /random_bytes dlist_add // dmap_dprodE. qed.

lemma take_random_bytes m n : 0 <= m => 0 <= n => dmap (random_bytes (m + n)) (take m) = random_bytes m.
proof.
  move=> *; rewrite random_bytes_add // dmap_dlet -{2}(dlet_d_unit (random_bytes m)).
  apply in_eq_dlet => xs; rewrite in_random_bytes //= dmap_comp => sized.
  by rewrite -(dmap_cst _ xs (random_bytes_ll n)); apply eq_dmap => ys; rewrite /(\o) take_size_cat.
qed.

lemma size_xor xs ys : size (xor xs ys) = min (size xs) (size ys).
proof. by rewrite size_map size_zip. qed.

lemma xor_twice xs ys : size ys = size xs => xor xs (xor xs ys) = ys.
proof.
  rewrite /xor; elim: xs ys => [|x xs ih] [|y ys] //=; first smt(size_ge0).
  by move=> same; rewrite ih 1:/# W8.xorwA W8.xorwK.
qed.

module Pad = {
  proc encrypt(msg : W8.t list) : W8.t list = {
    var pad;
    pad <$ random_bytes (size msg);
    return xor msg pad;
  }

  proc noise(n : int) : W8.t list = {
    var bs;
    bs <$ random_bytes n;
    return bs;
  }
}.

(* `rnd f g` pairs the sample x on the left with f x on the right. g is the inverse of f. *)
equiv pad_is_noise : Pad.encrypt ~ Pad.noise : size msg{1} = n{2} ==> ={res}.
proof.
  proc; rnd (xor msg{1}) (xor msg{1}); skip => &1 &2 <- /=.
  have sized : forall bs, bs \in random_bytes (size msg{1}) <=> size bs = size msg{1}.
  + by move=> bs; rewrite in_random_bytes ?size_ge0.
  split=> [bs /sized /xor_twice -> // | _].
  split=> [bs /sized length | _ bs /sized length].
  + by apply equally_likely; rewrite ?size_ge0 // size_xor length.
  by rewrite sized size_xor length xor_twice.
qed.

(* The theorem. Each ciphertext is as likely from one message as from any other of its length. *)
lemma perfect_secrecy (first_msg second_msg ciphertext : W8.t list) &m : size first_msg = size second_msg =>
  Pr[Pad.encrypt(first_msg) @ &m : res = ciphertext] = Pr[Pad.encrypt(second_msg) @ &m : res = ciphertext].
proof.
  have hop : forall msg,
    Pr[Pad.encrypt(msg) @ &m : res = ciphertext] = Pr[Pad.noise(size msg) @ &m : res = ciphertext].
  + by move=> msg; byequiv pad_is_noise.
  by move=> same_size; rewrite !hop same_size.
qed.
