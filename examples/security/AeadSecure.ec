(* ChaCha20-Poly1305 is secret and cannot be forged, if the block function is pseudorandom.
   The proof uses `chacha20_is_noise` once, and then the last step of the forgery bound. *)
require import AllCore Distr FMap IntDiv List StdOrder.
require PROM.
from Jasmin require import JWord.
require import OneTimePad ChaCha20Spec Poly1305Spec AeadSpec Poly1305Hash ChaCha20Cpa.

(* --- The game. --- *)
module type SealOracle = { proc seal(nonce ad msg : bytes) : bytes }.

module type Aead = {
  proc init() : unit
  include SealOracle
  proc accepts(nonce ad ciphertext tag : bytes) : bool
}.

(* Its answers are a guess that the scheme is the real one, and a forgery. *)
module type Attacker (O : SealOracle) = { proc attack() : bool * bytes * bytes * bytes * bytes }.

(* Seals under each nonce once. `limit` bounds the bytes of one message and its associated data. *)
module Sealer (E : SealOracle) = {
  var limit : int
  var log : (bytes, bytes * bytes) fmap
  var guess, forged : bool
  proc seal(nonce ad msg : bytes) : bytes = {
    var sealed <- [];
    if (size nonce = 12 /\ nonce \notin log /\ size ad + size msg <= limit) {
      sealed <@ E.seal(nonce, ad, msg);
      log.[nonce] <- (ad, sealed);
    }
    return sealed;
  }
}.

(* The attacker can expose the real scheme in two ways: by its guess, or by a new message that is accepted. *)
module Attack (E : Aead) (A : Attacker) = {
  proc main() : bool = {
    var nonce, ad, ciphertext, tag;
    E.init();
    Sealer.log <- empty;
    (Sealer.guess, nonce, ad, ciphertext, tag) <@ A(Sealer(E)).attack();
    Sealer.forged <- false;
    if (size nonce = 12 /\ size tag = 16 /\ size ad + size ciphertext <= Sealer.limit
        /\ Sealer.log.[nonce] <> Some (ad, ciphertext ++ tag)) {
      Sealer.forged <@ E.accepts(nonce, ad, ciphertext, tag);
    }
    return Sealer.guess \/ Sealer.forged;
  }
}.

module ChaCha20Poly1305 : Aead = {
  var key : bytes
  proc init() = { key <$ random_bytes 32; }
  proc seal(nonce ad msg : bytes) : bytes = { return seal key nonce ad msg; }
  proc accepts(nonce ad ciphertext tag : bytes) : bool = { return open key nonce ad (ciphertext ++ tag) <> None; }
}.

(* The ideal scheme answers with noise, and accepts nothing. *)
module Ideal : Aead = {
  proc init() = { }
  proc seal(nonce ad msg : bytes) : bytes = {
    var ciphertext, tag;
    ciphertext <$ random_bytes (size msg);
    tag <$ W128.dword;
    return ciphertext ++ bytes_of tag;
  }
  proc accepts(nonce ad ciphertext tag : bytes) : bool = { return false; }
}.

(* --- Hop 1: one call of the cipher gives the one-time key and the ciphertext. --- *)
module type Source = { proc draw(nonce msg : bytes) : bytes * bytes }.

module Assemble (S : Source) : Aead = {
  var keys : (bytes, bytes) fmap
  proc init() = { keys <- empty; }
  proc seal(nonce ad msg : bytes) : bytes = {
    var key, ciphertext;
    (key, ciphertext) <@ S.draw(nonce, msg);
    keys.[nonce] <- key;
    return ciphertext ++ poly1305 key (mac_data ad ciphertext);
  }
  proc accepts(nonce ad ciphertext tag : bytes) : bool = {
    var key, nothing;
    key <- oget keys.[nonce];
    if (nonce \notin keys) { (key, nothing) <@ S.draw(nonce, []); }
    return tag = poly1305 key (mac_data ad ciphertext);
  }
}.

module Cut (O : Oracle) : Source = {
  proc draw(nonce msg : bytes) : bytes * bytes = {
    var stream, parts;
    stream <@ O.encrypt(W32.zero, nonce, nseq 64 W8.zero ++ msg);
    parts <- (take 32 stream, drop 64 stream);
    return parts;
  }
}.

module AsPlayer (A : Attacker) (O : Oracle) = {
  proc run = Attack(Assemble(Cut(O)), A).main
}.

lemma zeros_first key nonce msg :
  chacha20 key W32.zero nonce (nseq 64 W8.zero ++ msg)
  = chacha20_block key W32.zero nonce ++ chacha20 key W32.one nonce msg.
proof.
  have zeros : size (nseq 64 W8.zero) = 64 by rewrite size_nseq.
  rewrite /chacha20 size_cat zeros mkseq_add 1:// 1:size_ge0.
  rewrite -(mkseq_nth W8.zero (chacha20_block _ _ _)) size_block.
  congr; apply eq_in_mkseq => i inside /=; rewrite nth_cat zeros /key_stream.
  + by rewrite nth_nseq // pdiv_small // pmod_small //= (_ : i < 64) /#.
  by rewrite (_ : (64 + i) %/ 64 = 1 + i %/ 64) 1:/# modzDl /#.
qed.

lemma cut_is_right (key nonce_ msg_ : bytes) (used : bytes list) :
  phoare [Cut(Once(ChaCha20)).draw :
    arg = (nonce_, msg_) /\ ChaCha20.key = key /\ Once.used = used
    /\ size nonce_ = 12 /\ !nonce_ \in used /\ size msg_ <= 2 ^ 38 - 64
    ==> res = (one_time_key key nonce_, chacha20 key W32.one nonce_ msg_) /\ Once.used = nonce_ :: used] = 1%r.
proof.
  proc; inline *; rcondt 5; first by auto => />; rewrite size_cat size_nseq /#.
  auto => /> *; rewrite zeros_first drop_size_cat 1:size_block //.
  by rewrite take_cat size_block.
qed.

(* The sealer, the cipher and the table of keys know of the same nonces. *)
op [opaque] in_step (log : (bytes, bytes * bytes) fmap) (used : bytes list) (keys : (bytes, bytes) fmap) : bool =
  forall n, (n \in used <=> n \in log) /\ (n \in keys <=> n \in log).

lemma in_step_start : in_step empty [] empty.
proof. by rewrite /in_step => n; rewrite !mem_empty. qed.

lemma in_step_next log used keys n entry key :
  in_step log used keys => in_step log.[n <- entry] (n :: used) keys.[n <- key].
proof. by rewrite /in_step => before other; rewrite !mem_set /= /#. qed.

lemma in_step_new log used keys n : in_step log used keys => n \notin log \/ n \notin keys => !n \in used.
proof. by rewrite /in_step /#. qed.

op right_keys (key : bytes) (keys : (bytes, bytes) fmap) : bool =
  forall n, n \in keys => oget keys.[n] = one_time_key key n.

lemma use_the_cipher (A <: Attacker {-Sealer, -ChaCha20Poly1305, -Assemble, -Once, -ChaCha20}) &m :
  Sealer.limit{m} <= 2 ^ 38 - 64 =>
  Pr[Attack(ChaCha20Poly1305, A).main() @ &m : res] = Pr[Play(ChaCha20, AsPlayer(A)).main() @ &m : res].
proof.
  move=> small; byequiv => //; proc; inline{2} 3;
    inline ChaCha20Poly1305.init ChaCha20.init Assemble(Cut(Once(ChaCha20))).init.
  seq 3 5 : (={Sealer.limit, Sealer.log, Sealer.guess, nonce, ad, ciphertext, tag}
    /\ ChaCha20Poly1305.key{1} = ChaCha20.key{2} /\ (Sealer.limit <= 2 ^ 38 - 64
    /\ in_step Sealer.log Once.used Assemble.keys /\ right_keys ChaCha20.key Assemble.keys){2}).
  + call (_ : ={Sealer.limit, Sealer.log} /\ ChaCha20Poly1305.key{1} = ChaCha20.key{2} /\ (Sealer.limit <= 2 ^ 38 - 64
      /\ in_step Sealer.log Once.used Assemble.keys /\ right_keys ChaCha20.key Assemble.keys){2});
      last by auto => /> key _; rewrite in_step_start /= => n; rewrite mem_empty.
    proc; sp; if => //; inline{1} 1; inline{2} 1; wp.
    ecall{2} (cut_is_right ChaCha20.key{2} nonce0{2} msg0{2} Once.used{2}).
    auto => /> &2 bounded ^ /in_step_next next /in_step_new new correct _ unseen short;
      rewrite /seal /authenticate /= next new ?unseen //=.
    split=> [|_ n]; first by have := size_ge0 ad{2}; clear next new correct unseen => /#.
    by rewrite mem_set get_setE; case: (n = nonce{2}) => [-> | _] //= /correct.
  sp; wp; if => //; inline{1} 1; inline{2} 1; sp; wp; if{2}.
  + ecall{2} (cut_is_right ChaCha20.key{2} nonce0{2} [] Once.used{2}).
    by auto => /> &2 _ /in_step_new new _ _ sized _ _ unseen; rewrite new ?unseen //= open_parts // /authenticate;
      case: (_ = poly1305 _ _).
  by auto => /> &2 _ _ correct _ sized _ _ /correct ->; rewrite open_parts // /authenticate; case: (_ = poly1305 _ _).
qed.

(* --- Hop 2 is `chacha20_is_noise`. Hop 3: the parts of noise are independent. --- *)
module Independent : Source = {
  proc draw(nonce msg : bytes) : bytes * bytes = {
    var r, s, ciphertext, parts;
    r <$ W128.dword;
    s <$ W128.dword;
    ciphertext <$ random_bytes (size msg);
    parts <- (bytes_of r ++ bytes_of s, ciphertext);
    return parts;
  }
}.

lemma parts_of_noise n : 0 <= n =>
  dmap (random_bytes (64 + n)) (fun stream => (take 32 stream, drop 64 stream))
  = dlet W128.dword (fun r => dlet W128.dword (fun s =>
      dmap (random_bytes n) (fun ciphertext => (bytes_of r ++ bytes_of s, ciphertext)))).
proof.
  move=> positive; pose with_key (key : bytes) := dmap (random_bytes n) (fun ciphertext => (key, ciphertext)).
  apply (eq_trans _ (dlet (random_bytes 32) with_key)); last first.
  + by rewrite random_key dlet_dlet; apply eq_dlet => // r /=; rewrite dlet_dmap.
  rewrite random_bytes_add 1,2:// dmap_dlet -(take_random_bytes 32 32) 1,2:// dlet_dmap.
  apply in_eq_dlet => block; rewrite in_random_bytes 1:// /= dmap_comp => sized.
  by apply eq_dmap => rest; rewrite /(\o) /= drop_size_cat // take_cat sized.
qed.

equiv cut_noise (used : bytes list) : Cut(Once(Noise)).draw ~ Independent.draw :
  ={nonce, msg} /\ (size nonce = 12 /\ !nonce \in Once.used /\ size msg <= 2 ^ 38 - 64 /\ used = nonce :: Once.used){1}
  ==> ={res} /\ Once.used{1} = used.
proof.
  proc; inline *; rcondt{1} 5; first by auto => /> *; rewrite size_cat size_nseq /#.
  sp; conseq (_ : n{1} = 64 + size msg{2} ==> ={parts}); 1,2: by move=> /> *; rewrite size_cat size_nseq.
  rndsem*{1} 0; rndsem*{2} 0; rnd; skip => &1 &2 -> /=.
  by rewrite parts_of_noise 1:size_ge0.
qed.

lemma separate_the_parts (A <: Attacker {-Sealer, -Assemble, -Once}) &m :
  Sealer.limit{m} <= 2 ^ 38 - 64 =>
  Pr[Play(Noise, AsPlayer(A)).main() @ &m : res] = Pr[Attack(Assemble(Independent), A).main() @ &m : res].
proof.
  move=> small; byequiv => //; proc; inline{1} 3;
    inline Noise.init Assemble(Independent).init Assemble(Cut(Once(Noise))).init.
  seq 4 3 : (={Sealer.limit, Sealer.log, Assemble.keys, Sealer.guess, nonce, ad, ciphertext, tag}
    /\ (Sealer.limit <= 2 ^ 38 - 64 /\ in_step Sealer.log Once.used Assemble.keys){1}).
  + call (_ : ={Sealer.limit, Sealer.log, Assemble.keys}
      /\ (Sealer.limit <= 2 ^ 38 - 64 /\ in_step Sealer.log Once.used Assemble.keys){1});
      last by auto; rewrite in_step_start.
    proc; sp; if => //; inline{1} 1; inline{2} 1; wp.
    by ecall (cut_noise (nonce0{1} :: Once.used{1})); auto => /> &1 &2 *; smt(size_ge0 in_step_new in_step_next).
  sp; wp; if => //; inline{1} 1; inline{2} 1; sp; wp; if => //.
  by ecall (cut_noise (nonce0{1} :: Once.used{1})); auto => /> &1 &2 *; smt(in_step_new).
qed.

(* --- Hop 4: each s makes its tag random. The values of r go into a table of the library's. --- *)
clone import PROM.FullRO as Table with
  type in_t <- bytes, type out_t <- W128.t, op dout <- fun _ => W128.dword, type d_in_t <- unit, type d_out_t <- bool
proof *.

module RandomTags (R : RO) : Aead = {
  var seen : (bytes, bytes * W128.t) fmap
  proc init() = { seen <- empty; }
  proc seal(nonce ad msg : bytes) : bytes = {
    var ciphertext, tag;
    R.sample(nonce);
    ciphertext <$ random_bytes (size msg);
    tag <$ W128.dword;
    seen.[nonce] <- (mac_data ad ciphertext, tag);
    return ciphertext ++ bytes_of tag;
  }
  (* Under a new nonce, it is as if the empty string had been tagged, which `mac_data` never is. *)
  proc accepts(nonce ad ciphertext tag : bytes) : bool = {
    var r, data, known;
    (data, known) <- oget seen.[nonce];
    if (nonce \notin seen) { data <- []; known <$ W128.dword; }
    r <@ R.get(nonce);
    return tag = bytes_of (hash r (mac_data ad ciphertext) + (known - hash r data));
  }
}.

module (WithTable (A : Attacker) : RO_Distinguisher) (R : RO) = {
  proc distinguish = Attack(RandomTags(R), A).main
}.

op [opaque smt_opaque] key_behind (r : W128.t) (seen : bytes * W128.t) : bytes =
  bytes_of r ++ bytes_of (seen.`2 - hash r seen.`1).

op same_keys (log : (bytes, bytes * bytes) fmap) (keys : (bytes, bytes) fmap) rs seen : bool =
  forall n, (n \in rs <=> n \in log) /\ (n \in seen <=> n \in log)
    /\ keys.[n] = if n \in log then Some (key_behind (oget rs.[n]) (oget seen.[n])) else None.

lemma same_nonces n log keys rs seen : same_keys log keys rs seen => (n \in rs <=> n \in keys)
  /\ (n \in seen <=> n \in keys).
proof. by move=> /(_ n) [-> [-> found]]; rewrite (domE keys) found; case: (n \in log). qed.

lemma hide_the_hashes (A <: Attacker {-Sealer, -Assemble, -RandomTags, -RO}) &m :
  Pr[Attack(Assemble(Independent), A).main() @ &m : res] = Pr[MainD(WithTable(A), RO).distinguish() @ &m : res].
proof.
  byequiv => //; proc; inline *.
  seq 3 5 : (={Sealer.limit, Sealer.log, Sealer.guess, nonce, ad, ciphertext, tag}
    /\ same_keys Sealer.log{1} Assemble.keys{1} RO.m{2} RandomTags.seen{2}).
  + call (_ : ={Sealer.limit, Sealer.log} /\ same_keys Sealer.log{1} Assemble.keys{1} RO.m{2} RandomTags.seen{2});
      last by auto => /> n; rewrite !mem_empty emptyE.
    proc; sp; if => //; inline *; rcondt{2} ^if.
    + by move=> &1; auto => /> &2 /(_ nonce{1}) [-> _].
    swap{1} 7 1; wp.
    rnd (fun s => hash r{1} (mac_data ad{1} ciphertext0{1}) + s)
      (fun tag => tag - hash r{1} (mac_data ad{1} ciphertext0{1})).
    auto => /> &1 &2 same _ _ _ r _ ciphertext _; split=> [tag _ | _ s _]; first by rewrite subtract_and_add.
    rewrite add_and_subtract poly1305_is_hash_plus_s /=.
    have : key_behind r (mac_data ad{2} ciphertext, hash r (mac_data ad{2} ciphertext) + s) = bytes_of r ++ bytes_of s.
    + by rewrite /key_behind /= add_and_subtract.
    by move=> <- n; rewrite !mem_set !get_setE; case: (n = nonce{2}) => [-> | _] //=; exact (same n).
  sp; wp; if => //; sp; if; first by move=> /> &1 &2 _ /(same_nonces nonce{2}) [_ ->].
  + rcondt{2} ^if; first by move=> &1; auto => /> &2 _ /(same_nonces nonce{1}) [-> _].
    swap{1} 3 2; swap{1} 3 1; wp; rnd; wp; rnd; wp; rnd{1}; auto => /> *.
    by rewrite get_set_sameE poly1305_is_hash_plus_s /= hash_nothing W128.WRingA.subr0.
  rcondf{2} ^if; first by move=> &1; auto => /> &2 _ /(same_nonces nonce{1}) [-> _].
  auto => /> &1 &2 data_known /(_ nonce{2}) [_ [_ found]] _ _ _ _; rewrite domE found.
  by case: (nonce{2} \in Sealer.log{2}) => //= _; rewrite -data_known /key_behind poly1305_is_hash_plus_s.
qed.

(* --- Hop 5: `sample` does nothing in the lazy table LRO, so r is drawn after the forgery. --- *)
lemma draw_r_last (A <: Attacker {-Sealer, -RandomTags, -RO, -FRO}) &m :
  Pr[MainD(WithTable(A), RO).distinguish() @ &m : res] = Pr[MainD(WithTable(A), LRO).distinguish() @ &m : res].
proof. by byequiv (FullEager.RO_LRO (WithTable(A)) _) => // _; exact W128.dword_ll. qed.

(* --- The last game. Its guess is the ideal game's, and its forgery is one guess at a hash. --- *)
lemma size_mac_data ad ciphertext :
  size (mac_data ad ciphertext) = 16 * (block_count (size ad) + block_count (size ciphertext) + 1).
proof. by rewrite /mac_data /padded /length_of !size_cat !size_nseq /= /#. qed.

(* This is what the two lengths are for. *)
lemma mac_data_differ (ad ciphertext ad' ciphertext' : bytes) :
  size ad + size ciphertext < 2 ^ 64 => size ad' + size ciphertext' < 2 ^ 64 =>
  mac_data ad ciphertext = mac_data ad' ciphertext' => ad = ad' /\ ciphertext = ciphertext'.
proof.
  have eight : forall bs, size (length_of bs) = 8 by move=> bs; rewrite /length_of.
  have ends : forall (xs ys xs' ys' : bytes), size ys = size ys' => xs ++ ys = xs' ++ ys' => xs = xs' /\ ys = ys'.
  + by move=> xs ys xs' ys' sized same; rewrite -eqseq_cat //; smt(size_cat).
  have lengths : forall (xs ys : bytes), length_of xs = length_of ys => size xs %% 2 ^ 64 = size ys %% 2 ^ 64.
  + move=> xs ys same; rewrite -!W64.of_uintK; congr; apply W8u8.wordP => i _.
    by rewrite -!W8u8.nth_to_list; move: same; rewrite /length_of => ->.
  rewrite /mac_data => short short' same; have [front /lengths second_size] := ends _ _ _ _ _ same;
    first by rewrite !eight.
  have [parts /lengths first_size] := ends _ _ _ _ _ front; first by rewrite !eight.
  clear eight ends lengths same front.
  have [sized sized'] : size ad = size ad' /\ size ciphertext = size ciphertext'
    by move: short short' first_size second_size => /=; smt(size_ge0).
  by move: parts; rewrite /padded -!catA eqseq_cat // sized eqseq_cat // eqseq_cat //; smt().
qed.

op as_sealed (limit : int) (log : (bytes, bytes * bytes) fmap) (seen : (bytes, bytes * W128.t) fmap) : bool =
  forall n data known, seen.[n] = Some (data, known) => exists ad ciphertext,
    log.[n] = Some (ad, ciphertext ++ bytes_of known) /\ data = mac_data ad ciphertext
      /\ size ad + size ciphertext <= limit.

lemma late_forgery (A <: Attacker {-Sealer, -RandomTags, -RO}) &m : 0 <= Sealer.limit{m} <= 2 ^ 38 - 64 =>
  Pr[MainD(WithTable(A), LRO).distinguish() @ &m : Sealer.forged] <= epsilon (Sealer.limit{m} + 46).
proof.
  pose limit := Sealer.limit{m}; move=> /= small.
  byphoare (_ : Sealer.limit = limit ==> _) => //; proc; inline *; wp.
  seq 6 : true 1%r (epsilon (limit + 46)) 0%r 1%r
    (Sealer.limit = limit /\ RO.m = empty /\ !Sealer.forged /\ as_sealed limit Sealer.log RandomTags.seen) => //.
  + wp; call (_ : Sealer.limit = limit /\ RO.m = empty /\ as_sealed limit Sealer.log RandomTags.seen);
      last by auto => /> n data known; rewrite emptyE.
    proc; sp; if => //; inline *; auto => /> &hr before _ _ short ciphertext drawn tag _.
    move=> n data known; rewrite !get_setE; case: (n = nonce{hr}) => [_ [<- <-] | _ /before //].
    by exists ad{hr} ciphertext; rewrite (_ : size ciphertext = size msg{hr}) // -in_random_bytes 1:size_ge0.
  if; last by conseq (_ : _ ==> _ : <= 0%r) => [| ]; [smt(epsilon_positive) | hoare].
  seq 6 : true 1%r (epsilon (limit + 46)) 0%r 1%r
    (RO.m = empty /\ size data <= limit + 46 /\ size (mac_data ad0 ciphertext0) <= limit + 46
     /\ (mac_data ad0 ciphertext0 = data => tag0 <> bytes_of known)) => //.
  + sp; if; auto => /> &hr lookup _ sealed _ _ short new seen.
    + by move=> known _; have := size_mac_data ad{hr} ciphertext{hr}; clear lookup sealed new seen; smt(size_ge0).
    have [ad' ciphertext' [# logged -> also_short]] := sealed nonce{hr} data{hr} known{hr} _;
      first by rewrite lookup get_some.
    split; [| split]; 1,2: by rewrite size_mac_data; clear lookup sealed new seen logged => /#.
    by have /= := mac_data_differ ad{hr} ciphertext{hr} ad' ciphertext'; clear lookup sealed seen => /#.
  wp; rnd; auto => /> &hr short also_short new; rewrite mem_empty /=.
  apply (RealOrder.ler_trans _ _ _ _ (one_guess _ _ _ tag0{hr} known{hr} short also_short)).
  by move: W128.dword => d; apply mu_le => r _ /=; rewrite get_set_sameE /=; smt(subtract_and_add).
qed.

lemma late_guess (A <: Attacker {-Sealer, -RandomTags, -RO}) &m :
  Pr[MainD(WithTable(A), LRO).distinguish() @ &m : Sealer.guess] = Pr[Attack(Ideal, A).main() @ &m : res].
proof.
  byequiv => //; proc; inline *.
  seq 5 2 : (={Sealer.guess}).
  + by call (_ : ={Sealer.limit, Sealer.log}); [proc; inline *; sim | auto].
  by wp; sp 1 0; if{1}; [sp; if{1} | ]; auto => />.
qed.

(* The theorem. The 46 bytes allow for the padding and the two lengths. *)
lemma aead_bound (A <: Attacker {-Sealer, -ChaCha20Poly1305, -Assemble, -RandomTags, -RO, -FRO, -Once, -ChaCha20,
  -KeyedBlocks, -RandomBlocks}) &m :
  0 <= Sealer.limit{m} <= 2 ^ 38 - 64 =>
  `|Pr[Attack(ChaCha20Poly1305, A).main() @ &m : res] - Pr[Attack(Ideal, A).main() @ &m : res]|
  <= `|Pr[Prf(KeyedBlocks, Reduction(AsPlayer(A))).main() @ &m : res]
       - Pr[Prf(RandomBlocks, Reduction(AsPlayer(A))).main() @ &m : res]|
     + epsilon (Sealer.limit{m} + 46).
proof.
  move=> ^ [_ small] /(late_forgery A &m).
  rewrite -(chacha20_is_noise (AsPlayer(A))) (use_the_cipher A &m small) (separate_the_parts A &m small).
  rewrite (hide_the_hashes A) (draw_r_last A) -(late_guess A).
  have -> : Pr[MainD(WithTable(A), LRO).distinguish() @ &m : res]
    = Pr[MainD(WithTable(A), LRO).distinguish() @ &m : Sealer.guess \/ Sealer.forged].
  + by byequiv => //; proc; inline *; wp; conseq (_ : _ ==> ={Sealer.guess, Sealer.forged}) => //; sim.
  have : Pr[MainD(WithTable(A), LRO).distinguish() @ &m : Sealer.guess /\ Sealer.forged]
    <= Pr[MainD(WithTable(A), LRO).distinguish() @ &m : Sealer.forged] by rewrite Pr[mu_sub].
  have : 0%r <= Pr[MainD(WithTable(A), LRO).distinguish() @ &m : Sealer.guess /\ Sealer.forged] by rewrite Pr[mu_ge0].
  by rewrite Pr[mu_or] /#.
qed.
