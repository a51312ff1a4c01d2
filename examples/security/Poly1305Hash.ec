(* A Poly1305 tag is a hash of the message under r, plus s. For two different messages and a
   random r, the difference of the two hashes is hard to guess. The argument is Bernstein's. *)
require import AllCore DBool Distr DList IntDiv List StdBigop StdOrder.
from Jasmin require import JUtils JWord.
require import OneTimePad Poly1305Spec Prime Roots.

op [opaque smt_opaque] hash (r : W128.t) (msg : bytes) : W128.t =
  W128.of_int (absorb (clamp (W128.to_uint r)) 0 msg).

op [opaque smt_opaque] bytes_of (w : W128.t) : bytes = W16u8.to_list w.

op block_count (length : int) : int = (length + 15) %/ 16.

(* 8 ceil(L / 16) / 2^106, for messages of at most L bytes. *)
op [opaque smt_opaque] epsilon (limit : int) : real = (8 * block_count limit)%r / (2 ^ 106)%r.

(* --- A random key is two random words, r and s. --- *)
lemma size_bytes_of w : size (bytes_of w) = 16.
proof. by rewrite /bytes_of. qed.

lemma pack_bytes_of w : W16u8.pack16 (bytes_of w) = w.
proof. by apply W16u8.wordP => i inside; rewrite get_pack16 1:size_bytes_of // /bytes_of W16u8.nth_to_list. qed.

lemma bytes_of_pack bs : size bs = 16 => bytes_of (W16u8.pack16 bs) = bs.
proof.
  move=> length; apply (eq_from_nth W8.zero) => [|i _]; first by rewrite size_bytes_of length.
  by rewrite /bytes_of W16u8.nth_to_list get_pack16.
qed.

lemma number_digits n x : 0 <= n => 0 <= x < 256 ^ n =>
  number (mkseq (fun i => W8.of_int (x %/ 256 ^ i)) n) = x.
proof.
  move=> positive; elim: n positive x => [|n positive ih] x; first by rewrite mkseq0 /= /#.
  rewrite exprS // mkseqSr //= W8.of_uintK /= => inside.
  rewrite (eq_in_mkseq _ (fun i => W8.of_int (x %/ 256 %/ 256 ^ i))) 2:ih 2,3:/#.
  by move=> i [from_0 _]; rewrite /(\o) /= (addzC 1) exprS // divz_mul.
qed.

lemma number_bytes_of w : number (bytes_of w) = W128.to_uint w.
proof.
  have /= inside := W128.to_uint_cmp w; rewrite -(number_digits 16 (W128.to_uint w)) 1,2:// /bytes_of.
  by rewrite /mkseq -iotaredE; cbv; rewrite !W16u8.bits8_div.
qed.

lemma poly1305_is_hash_plus_s r s msg : poly1305 (bytes_of r ++ bytes_of s) msg = bytes_of (hash r msg + s).
proof.
  rewrite /poly1305 take_size_cat ?drop_size_cat ?size_bytes_of // !number_bytes_of.
  by rewrite /tag W128.of_intD /hash /bytes_of.
qed.

lemma random_word : random_bytes 16 = dmap W128.dword bytes_of.
proof.
  have packed : dmap (random_bytes 16) (fun bs => W16u8.pack16 bs) = W128.dword.
  + apply eq_funi_ll; [apply is_full_funiform | exact/dmap_ll/random_bytes_ll | exact W128.dword_funi | exact W128.dword_ll].
    + by apply dmap_fu_in => w; exists (bytes_of w); rewrite in_random_bytes // size_bytes_of /= pack_bytes_of.
    apply dmap_uni_in_inj; last exact/dlist_uni/W8.dword_uni.
    by move=> xs ys; rewrite !in_random_bytes //= => /bytes_of_pack {2}<- /bytes_of_pack {2}<- ->.
  by rewrite -packed dmap_comp dmap_id_eq_in // => bs; rewrite in_random_bytes //; exact bytes_of_pack.
qed.

lemma random_key : random_bytes 32 = dlet W128.dword (fun r => dmap W128.dword (fun s => bytes_of r ++ bytes_of s)).
proof.
  rewrite (random_bytes_add 16 16) // random_word dlet_dmap.
  by apply eq_dlet => // r /=; rewrite dmap_comp.
qed.

(* --- Clamping leaves 106 random bits. --- *)
lemma random_bits : W128.dword = dmap (dlist {0,1} 128) W128.bits2w.
proof.
  have sized : forall bits, bits \in dlist {0,1} 128 <=> size bits = 128.
  + by move=> bits; rewrite supp_dlist // allP; smt(dbool_fu).
  apply eq_funi_ll; [exact W128.dword_funi | exact W128.dword_ll | apply is_full_funiform | exact/dmap_ll/dlist_ll/dbool_ll].
  + by apply dmap_fu_in => w; exists (W128.w2bits w); rewrite sized W128.size_w2bits W128.w2bitsK.
  apply dmap_uni_in_inj; last exact/dlist_uni/dbool_uni.
  by move=> xs ys; rewrite !sized => /W128.bits2wK {2}<- /W128.bits2wK {2}<- ->.
qed.

lemma masked_is_unlikely (mask w : W128.t) n : count (fun i => mask.[i]) (range 0 128) = n =>
  mu W128.dword (fun r => r `&` mask = w) <= (1%r / 2%r) ^ n.
proof.
  move=> ones; pose agrees (i : int) (bit : bool) := mask.[i] => bit = w.[i].
  have <- : mu (dlist {0,1} 128) (fun bits => forall i, 0 <= i < 128 => agrees i (nth false bits i))
    = (1%r / 2%r) ^ n.
  + rewrite -ones dlistE -Bigreal.mulr_const_cond (Bigreal.BRM.big_mkcond (fun i => mask.[i])).
    by move: (range 0 128) => places; apply Bigreal.BRM.eq_bigr => i _ /=; rewrite dboolE /agrees /#.
  clear ones; rewrite random_bits dmapE; move: (dlist _ _) => d; apply mu_le => bits _.
  by rewrite /(\o) /agrees /= => <- i inside; rewrite W128.andwE W128.get_bits2w // => ->.
qed.

lemma clamp_is_unlikely x : mu W128.dword (fun r => clamp (W128.to_uint r) = x) <= 1%r / (2 ^ 106)%r.
proof.
  have : count (fun i => (W128.of_int 21267647620597763993911028882763415551).[i]) (range 0 128) = 106.
  + by rewrite /range -iotaredE /= !W128.of_intwE /int_bit /=.
  rewrite /clamp; move: (W128.of_int 21267647620597763993911028882763415551) => mask bits.
  have := masked_is_unlikely mask (W128.of_int x) 106 bits; clear bits; move: W128.dword => d.
  have -> : (1%r / 2%r) ^ 106 = 1%r / (2 ^ 106)%r by rewrite -RField.fromintXn //= RField.exprVn.
  by apply/RealOrder.ler_trans/mu_le => r _ /= <-.
qed.

(* --- The hash is a polynomial in r, and different messages give different polynomials. --- *)
op blocks (msg : bytes) : int list = mkseq (block msg) (block_count (size msg)).

lemma absorb_is_polynomial r msg : absorb r 0 msg = r * value (rev (blocks msg)) r %% p.
proof.
  rewrite /absorb -/(block_count _) -/(blocks msg); elim/last_ind: (blocks msg) => [|bs b ih].
  + by rewrite rev_nil.
  by rewrite foldl_rcons ih step_reduced rev_rcons /step /=; congr; congr; ring.
qed.

lemma padded_range n (bs : bytes) : size bs <= n => 0 < number (bs ++ [W8.one]) < 2 * 256 ^ n.
proof.
  elim: bs n => [|b bs ih] n /= short; first by have := IntOrder.expr_gt0 n 256; smt().
  have := ih (n - 1) _; first smt().
  by have /= := W8.to_uint_cmp b; rewrite (powS_minus 256 n); smt(size_ge0).
qed.

(* This is what the 1 after each block is for. *)
lemma padded_differ (xs ys : bytes) : number (xs ++ [W8.one]) = number (ys ++ [W8.one]) => xs = ys.
proof.
  have positive : forall bs, 0 < number (bs ++ [W8.one]) by move=> bs; have [] := padded_range (size bs) bs.
  have byte : forall b, 0 <= W8.to_uint b < 256 by exact W8.to_uint_cmp.
  elim: xs ys => [|x xs ih] [|y ys] //=.
  + by have := positive ys; have := byte y; smt().
  + by have := positive xs; have := byte x; smt().
  by rewrite W8.to_uint_eq; have := ih ys; have := byte x; have := byte y; smt().
qed.

lemma blocks_range msg : all (fun c => 0 < c < p) (rev (blocks msg)).
proof.
  apply/List.allP => c; rewrite mem_rev => /mkseqP [i [_ ->]] /=; rewrite /block p_value.
  by have /= /# := padded_range 16 (take 16 (drop (16 * i) msg)) _; first exact size_take_le.
qed.

lemma blocks_differ msg other : blocks msg = blocks other => msg = other.
proof.
  move=> same; have counts : block_count (size msg) = block_count (size other).
  + by have := congr1 List.size _ _ same; rewrite !size_mkseq; smt(size_ge0).
  have pieces : forall i, 0 <= i < block_count (size msg) =>
    take 16 (drop (16 * i) msg) = take 16 (drop (16 * i) other).
  + move=> i inside; apply padded_differ.
    by have /= := congr1 (fun bs => nth 0 bs i) _ _ same; rewrite !nth_mkseq -?counts // /block.
  have front : forall i, 0 <= i => i <= block_count (size msg) => take (16 * i) msg = take (16 * i) other.
  + elim=> [|i positive ih] inside; first by rewrite /= !take0.
    by rewrite mulzDr /= !takeD 1..4:/# ih 1:/# pieces 1:/#.
  have positive := size_ge0 msg; clear same pieces.
  by rewrite -(take_oversize (16 * block_count (size msg)) msg) 2:front 4:take_oversize; clear front => /#.
qed.

(* --- Few values of r give any one difference. --- *)
lemma p_is_prime : prime p.
proof. by rewrite p_value; exact Certificate.prime_130_bits. qed.

lemma clamp_below_p k : 0 <= clamp k < p.
proof. by rewrite /clamp p_value; move: (W128.andw _ _) => w; have /= /# := W128.to_uint_cmp w. qed.

lemma difference_mod_p limit (msg other : bytes) (d : int) : msg <> other => size msg <= limit => size other <= limit =>
  mu W128.dword (fun r => let x = clamp (W128.to_uint r) in absorb x 0 other - absorb x 0 msg = d)
  <= (block_count limit)%r / (2 ^ 106)%r.
proof.
  move=> differ short short_other.
  pose cs := (-d) :: minus (rev (blocks other)) (rev (blocks msg)).
  pose roots := filter (fun x => p %| value cs x) (range 0 p).
  have few : size roots < size cs.
  + apply (few_roots p _ _ p_is_prime); last 2 first.
    + exact/filter_uniq/range_uniq.
    + by move=> x; rewrite mem_filter mem_range.
    apply/negP => -[_] /(same_coefficients _ _ _ (blocks_range other) (blocks_range msg)).
    by move=> /rev_inj /blocks_differ /#.
  have degree : size cs <= block_count limit + 1.
  + rewrite /cs /= size_minus !size_rev !size_mkseq /block_count; clear few roots cs differ.
    by move: (size msg) (size other) (size_ge0 msg) short short_other => /#.
  pose clamped := dmap W128.dword (fun r => clamp (W128.to_uint r)).
  have each : forall x, mu1 clamped x <= 1%r / (2 ^ 106)%r by move=> x; rewrite dmap1E; exact (clamp_is_unlikely x).
  apply (RealOrder.ler_trans (mu clamped (mem roots))); last first.
  + by have /= := mu_mem_le_mu1 clamped roots _ each; move: (size roots) (size cs) few degree => /= /#.
  rewrite dmapE; apply mu_le => r _; rewrite /(\o) /=.
  have := clamp_below_p (W128.to_uint r).
  move: (clamp _) => x inside difference; rewrite mem_filter mem_range inside /cs /= value_minus -difference.
  rewrite !absorb_is_polynomial !modzE; apply/dvdzP.
  by exists (x * value (rev (blocks other)) x %/ p - x * value (rev (blocks msg)) x %/ p); ring.
qed.

(* The hash drops two bits. Two numbers below p whose difference is d modulo 2^128 have one of
   eight differences: d - 4 * 2^128, ..., d + 3 * 2^128. *)
lemma hash_difference limit (msg other : bytes) (d : W128.t) :
  msg <> other => size msg <= limit => size other <= limit =>
  mu W128.dword (fun r => hash r other - hash r msg = d) <= epsilon limit.
proof.
  move=> differ short short_other.
  pose exactly (r : W128.t) (k : int) :=
    let x = clamp (W128.to_uint r) in absorb x 0 other - absorb x 0 msg = W128.to_uint d + k * 2 ^ 128.
  apply (RealOrder.ler_trans (mu W128.dword (fun r => has (exactly r) (range (-4) 4)))).
  + apply mu_le => r _ /=; rewrite /hash -W128.of_intS /exactly /= => <-; rewrite W128.of_uintK hasP /=.
    rewrite !absorb_is_polynomial p_value;
      move: (_ * value (rev (blocks other)) _) (_ * value (rev (blocks msg)) _) => a b.
    pose difference := _ - b %% _; exists (difference %/ 2 ^ 128); rewrite mem_range /= /#.
  apply (RealOrder.ler_trans _ _ _ (mu_has_le _ _ _)).
  apply (RealOrder.ler_trans (Bigreal.BRA.bigi predT (fun _ => (block_count limit)%r / (2 ^ 106)%r) (-4) 4)).
  + by apply Bigreal.ler_sum => k _; exact (difference_mod_p limit msg other (W128.to_uint d + k * 2 ^ 128)).
  by rewrite Bigreal.sumri_const // /epsilon /= /#.
qed.

lemma add_and_subtract (h x : W128.t) : h + x - h = x by ring.
lemma subtract_and_add (h x : W128.t) : h + (x - h) = x by ring.

lemma hash_nothing r : hash r [] = W128.zero.
proof. by rewrite /hash absorb_nothing. qed.

lemma epsilon_positive limit : 0 <= limit => 0%r <= epsilon limit.
proof. by rewrite /epsilon /= /#. qed.

(* Someone has seen `tag` for `msg`, and only then is r drawn. This is the chance that their guess is right. *)
lemma one_guess limit (msg other guess : bytes) (tag : W128.t) : size msg <= limit => size other <= limit =>
  mu W128.dword (fun r => guess = bytes_of (hash r other + (tag - hash r msg)) /\ other <> msg) <= epsilon limit.
proof.
  move=> short short_other; case: (msg = other) => [-> /= | differ].
  + by rewrite mu0 epsilon_positive; smt(size_ge0).
  have := hash_difference limit msg other (W16u8.pack16 guess - tag) differ short short_other.
  by apply/RealOrder.ler_trans/mu_le => r _ /= [-> _]; rewrite pack_bytes_of; ring.
qed.
