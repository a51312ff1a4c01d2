(* The three-word arithmetic of mulx.jinc, on the model of poly1305.jazz, the fastest version. *)
require import AllCore IntDiv List.
from Jasmin require import JModel_x86.
require Poly1305_fast Poly1305_scalar.
require import BArray16 BArray24 Poly1305Spec Words Buffers ScalarLimbs ScalarCorrect.

module Mac = Poly1305_fast.M.

(* --- Both models hold scalar.jinc, so its lemmas carry over. --- *)
lemma mac_load_words (x : int) :
  hoare [Mac.load_words : x = number (read Glob.mem (to_uint in_0) 16) /\ fits in_0 16 ==> value2 res = x].
proof.
  have same : equiv [Mac.load_words ~ Poly1305_scalar.M.load_words : ={arg, Glob.mem} ==> ={res}] by sim.
  by conseq same (load_words_ok x) => /#.
qed.

lemma mac_start (key : int) : hoare [Mac.start : key = value2 k ==> holds res.`1 0 /\ clamped res.`2 (clamp key)].
proof.
  have same : equiv [Mac.start ~ Poly1305_scalar.M.start : ={arg} ==> ={res}] by sim.
  by conseq same (start_ok key) => /#.
qed.

lemma mac_add_block (sum : int) :
  hoare [Mac.add_block : sum = value h + value2 m + two128 * top /\ 0 <= top <= 1 /\ value h < 5 * two128
    ==> value res = sum /\ value res < 7 * two128].
proof.
  have same : equiv [Mac.add_block ~ Poly1305_scalar.M.add_block : ={arg} ==> ={res}] by sim.
  by conseq same (add_block_ok sum) => // &1 pre; exists arg{1}.
qed.

(* --- The tag. --- *)
lemma mac_finish (x y : int) :
  hoare [Mac.finish_selecting : holds h x /\ y = value2 s ==> value2 res = (x + y) %% two128].
proof.
  proc; wp; skip => &m [[<- +] ->]; rewrite /value /value2 /=.
  move: (get64d h{m} 0) (get64d h{m} 8) (get64d h{m} 16) (get64d s{m} 0) (get64d s{m} 8) => h0 h1 h2 s0 s1.
  pose v := to_uint h0 + two64 * to_uint h1 + two128 * to_uint h2; move=> small.
  (* The last carry says whether h >= p. *)
  have := add_carry h0 (W64.of_int 5) false; move: (addc h0 _ _) => c0 /= first_carry.
  have := add_carry h1 W64.zero c0.`1; move: (addc h1 _ _) => c1 /= second_carry.
  pose minus_four := W64.of_int 18446744073709551612.
  have := add_carry h2 minus_four c1.`1; rewrite W64.of_uintK /=; move: (addc h2 _ _).`2 => top last_carry.
  have -> : addc_carry h2 minus_four c1.`1 = (4 * two128 - 5 <= v) by smt(word_range).
  have -> : v %% p = v - (4 * two128 - 5) * b2i (4 * two128 - 5 <= v) by rewrite p_value; smt(word_range).
  clear first_carry second_carry last_carry small.
  by case: (4 * two128 - 5 <= v) => _ /=; rewrite !add_two /wide /= /#.
qed.

(* --- Multiplying by r. --- *)
lemma small_product (x y : W64.t) b : to_uint x <= 7 => to_uint y <= b => b <= 2 * two60 =>
  to_uint (x * y) = product x y /\ to_uint (x * y) <= 7 * b.
proof. by move=> top bound room; have ? := product_range _ _ _ _ top bound; rewrite mul_exact /#. qed.

lemma big_product (x y : W64.t) : to_uint y <= 5 * two60 %/ 4 =>
  wide (mulu x y).`1 (mulu x y).`2 = product x y /\ to_uint (mulu x y).`1 <= 5 * two60 %/ 4.
proof.
  move=> bound; have := product_range two64 _ x y _ bound; first smt(word_range).
  by rewrite -mul_wide /=; move: (mulu x y) => [high low]; have := word_range low; smt().
qed.

lemma add_two_exact (a0 a1 b0 b1 : W64.t) : to_uint a1 + to_uint b1 + 1 < two64 =>
  wide (addc a1 b1 (addc a0 b0 false).`1).`2 (addc a0 b0 false).`2 = wide a1 a0 + wide b1 b0 /\
  to_uint (addc a1 b1 (addc a0 b0 false).`1).`2 <= to_uint a1 + to_uint b1 + 1.
proof.
  have := add_carry a0 b0 false; have := add_carry a1 b1 (addc a0 b0 false).`1.
  move: (addc a0 b0 false) => [c0 s0] /=; move: (addc a1 b1 _) => [c1 s1] /=; have := word_range s1.
  by case: c0; case: c1 => /#.
qed.

lemma five_quarters (w : W64.t) : to_uint w < 12 * two60 =>
  to_uint ((w `>>` W8.of_int 2) + W64.of_int 4 * (w `>>` W8.of_int 2)) = to_uint w %/ 4 * 5.
proof.
  by move=> small; have ? := word_range w; rewrite W64.to_uintD W64.to_uintM shift_right //= modzDmr pmod_small /#.
qed.

lemma product_and_excess_ok (x k : int) :
  hoare [Mac.product_and_excess : x = value h /\ x < 8 * two128 /\ clamped r k ==>
    (value res.`1 + to_uint res.`2) %% p = (x * k) %% p /\ value res.`1 < 4 * two128].
proof.
  proc; wp; skip => &m [# -> small key].
  rewrite -(schoolbook _ _ _ key); move: small key; rewrite /clamped /value /MULX_64 /LEA_64 /=.
  move: (get64d h{m} 0) (get64d h{m} 8) (get64d h{m} 16) => h0 h1 h2.
  move: (get64d r{m} 0) (get64d r{m} 8) (get64d r{m} 16) => r0 r1 r2 small [# _ small0 small1 ratio].
  (* The six products are small enough that no sum overflows. *)
  have [top tight] : to_uint h2 <= 7 /\ to_uint r2 <= 5 * two60 %/ 4 by smt(word_range).
  have [w20 b20] := small_product h2 r0 two60 top _ _; 1,2: smt().
  have [w22 b22] := small_product h2 r2 _ top tight _; first done.
  have [tight0 tight1] : to_uint r0 <= 5 * two60 %/ 4 /\ to_uint r1 <= 5 * two60 %/ 4 by smt().
  move: (big_product h0 _ tight0) (big_product h0 _ tight1) (big_product h1 _ tight0) (big_product h1 _ tight).
  move: (mulu h0 r0) (mulu h0 r1) (mulu h1 r0) (mulu h1 r2) => [a1 a0] [b1 b0] [c1 c0] [d1 d0] /=.
  move=> [<- ba] [<- bb] [<- bc] [<- bd]; rewrite -w20 -w22; move: (h2 * r0) (h2 * r2) b20 b22 => t0 t2 /= b20 b22.
  clear w20 w22 small small0 small1 ratio top tight tight0 tight1; have carried := add_exact a1 t2 _; first smt().
  (* Three additions of two words each. *)
  have [] := add_two_exact c0 b1 b0 c1 _; first smt().
  move: (addc c0 b0 false) => e0; move: (addc b1 c1 _) => e1 middle be.
  have [] := add_two_exact a0 (a1 + t2) d0 d1 _; first smt().
  move: (addc a0 d0 false) => f0; move: (addc _ d1 _) => f1 low _.
  have [] := add_two_exact e0.`2 t0 f1.`2 e1.`2 _; first by clear middle low => /#.
  move: (addc e0.`2 f1.`2 false) => g0; move: (addc _ e1.`2 _) => g1 high bg.
  have /= -> := W64.to_uint_and_mod 2 g1.`2 _ => //.
  rewrite five_quarters; first by clear middle low high => /#.
  clear ba bb bc bd b20 b22 be bg; split; last by clear middle low high carried; smt(word_range).
  apply (congruent (- to_uint g1.`2 %/ 4)); rewrite p_value modzE.
  by move: (to_uint g1.`2 %/ 4) middle low high; rewrite /wide carried => /#.
qed.

lemma add_excess_ok (sum : int) :
  hoare [Mac.add_excess : sum = value h + to_uint excess /\ sum < 8 * two128 ==> value res = sum].
proof. by proc; wp; skip => &m [->]; rewrite /value /= => small; rewrite add_three /wide /= /#. qed.

lemma multiply_mulx_ok (x k : int) :
  hoare [Mac.multiply_mulx : x = value h /\ x < 8 * two128 /\ clamped r k ==> holds res ((x * k) %% p)].
proof.
  proc; ecall (add_excess_ok (value h + to_uint excess)); call (product_and_excess_ok x k).
  by skip => &m pre; split=> // _ [h excess] /= [<- small]; have := word_range excess; smt().
qed.

(* --- What the accumulator x will become, with n bytes still to read at address a. --- *)
(* For marker 1 this is plain Poly1305. For marker 0, zeros fill the last block, as the AEAD wants. *)
op ending (marker n : int) : bytes = if marker = 1 then [] else nseq ((- n) %% 16) W8.zero.

op [opaque smt_opaque] outcome (marker : int) (mem : global_mem_t) (k x a n : int) : int =
  absorb k (x %% p) (read mem a n ++ ending marker n).

lemma outcome_same y marker mem k x a n : x %% p = y %% p => outcome marker mem k x a n = outcome marker mem k y a n.
proof. by rewrite /outcome => ->. qed.

lemma outcome_done marker mem k x a : outcome marker mem k x a 0 = x %% p.
proof. by rewrite /outcome /ending read_nothing /= nseq0 /= absorb_nothing. qed.

op [opaque smt_opaque] block_at (mem : global_mem_t) (a : int) : int = number (read mem a 16) + two128.

lemma outcome_block marker mem k x a n : 16 <= n =>
  outcome marker mem k x a n = outcome marker mem k ((x + block_at mem a) * k) (a + 16) (n - 16).
proof.
  move=> long; rewrite /outcome (read_split 16 mem a n) // -catA -absorb_one; first by rewrite read_first.
  rewrite /block /= drop0 take_size_cat ?drop_size_cat ?size_read // number_cat size_read //= step_reduced.
  by rewrite /step /block_at /ending (_ : (- (n - 16)) %% 16 = (- n) %% 16) 1:/#.
qed.

lemma number_zeros n : number (nseq n W8.zero) = 0.
proof. by elim/natind: n => [n none|n some ih]; [rewrite nseq0_le | rewrite nseqS //= ih]. qed.

lemma outcome_short marker mem k x a n : 0 < n < 16 => marker = 0 \/ marker = 1 =>
  outcome marker mem k x a n = ((x + number (read mem a n ++ [W8.of_int marker]) + two128 * (1 - marker)) * k) %% p.
proof.
  move=> short [|] ->; rewrite /outcome /ending /=; last by rewrite cats0 absorb_short // step_reduced /step.
  pose whole := read mem a n ++ nseq _ _; have sized : size whole = 16 by rewrite size_cat size_read 1:/# size_nseq /#.
  rewrite -absorb_one; first by rewrite -size_eq0 sized.
  rewrite drop_oversize ?sized // absorb_nothing /block drop0 take_oversize ?sized // step_reduced.
  by rewrite number_cat sized /whole !number_cat number_zeros /step /= addzA.
qed.

op headed (marker : int) (mem : global_mem_t) (k target : int) (x : int) (pointer inlen : W64.t) : bool =
  x < 5 * two128 /\ fits pointer (to_uint inlen) /\ outcome marker mem k x (to_uint pointer) (to_uint inlen) = target.

(* --- Absorbing a message to its end. --- *)
lemma mac_load_short (mem : global_mem_t) (a n last_byte : int) :
  hoare [Mac.load_short :
    Glob.mem = mem /\ a = to_uint in_0 /\ n = to_uint inlen /\ n < 16 /\ fits in_0 n /\
    marker = last_byte /\ (marker = 0 \/ marker = 1) ==> value2 res = number (read mem a n ++ [W8.of_int last_byte])].
proof.
  proc; while (Glob.mem = mem /\ a = to_uint in_0 /\ to_uint inlen <= n < 16 /\ fits in_0 n /\
               value2 m = number (read mem (a + to_uint inlen) (n - to_uint inlen) ++ [W8.of_int last_byte])).
  + wp; skip => &m /= [# -> ->> rest short inside]; rewrite ultE /value2 /= => so_far more.
    have less : to_uint (inlen{m} - W64.one) = to_uint inlen{m} - 1 by rewrite sub_exact /#.
    rewrite shift_byte_in so_far; first by apply number_below; rewrite size_cat size_read /= /#.
    by rewrite (add_exact in_0{m}) less 1:/# (read_first mem (_ + (_ - 1))) 1:/# /loadW8 /= /#.
  wp; skip => &m /= [# -> -> -> short inside -> markers] /=; split=> [|rest m].
  + by rewrite read_nothing /value2 /wide; case: markers => -> /= /#.
  by rewrite ultE /=; smt(word_range).
qed.

lemma absorb_mulx_ok (mark : int) (mem : global_mem_t) (k target : int) :
  hoare [Mac.absorb_mulx :
    Glob.mem = mem /\ marker = mark /\ (mark = 0 \/ mark = 1) /\ clamped r k /\
      headed mark mem k target (value h) in_0 inlen
    ==> holds res target].
proof.
  proc; seq 4 : (#pre /\ to_uint inlen < 16).
  + ecall (add_excess_ok (value h + to_uint excess)).
    while (Glob.mem = mem /\ clamped r k /\ headed mark mem k target (value h + to_uint excess) in_0 inlen); last first.
    - by wp; skip => &m pre /=; split=> [/#|excess h at rest]; rewrite uleE /= /#.
    wp; ecall (product_and_excess_ok (value h) k); ecall (add_excess_ok (value h + to_uint excess)).
    ecall (mac_add_block (value h + value2 m + two128)); ecall (mac_load_words (number (read mem (to_uint in_0) 16))).
    skip => &m /= [# -> -> [small [inside <-]]]; rewrite uleE /= => more; have ? := word_range excess{m}.
    split=> [/#|_ m ->]; split=> [/#|_ h1 [-> below]]; split=> [/#|_ h2 ->]; split=> [/#|_ [h3 e] /= [product small']].
    rewrite /headed /fits advance // 1:/# sub_exact // (outcome_same _ _ _ _ _ _ _ product)
      (outcome_block _ _ _ _ _ _ more).
    by have ? := word_range e; do 2! (split; first smt()); rewrite /block_at; congr; ring.
  if; last first.
  + skip => &m /= [# _ _ _ _ [small [_ <-]] _]; rewrite ultE /= => nothing.
    by rewrite (_ : to_uint inlen{m} = 0) ?outcome_done //; smt(word_range).
  ecall (multiply_mulx_ok (value h) k); ecall (mac_add_block (value h + value2 m + two128 * (1 - mark))).
  ecall (mac_load_short mem (to_uint in_0) (to_uint inlen) mark).
  skip => &m /= [# -> -> marks -> [small [inside <-]] short]; rewrite ultE /= => more.
  split=> [//|_ m ->]; split=> [/#|_ sum [-> below]]; split=> [/#|_ h'].
  by rewrite outcome_short.
qed.

(* Both loops count inlen down, so they end. *)
lemma absorb_mulx_ends : islossless Mac.absorb_mulx.
proof.
  have ? : islossless Mac.load_short.
  + proc; while true (to_uint inlen); last by auto; smt(W64.ultE W64.to_uint0).
    by auto => &m; rewrite ultE /=; smt(sub_exact).
  proc; islossless; while true (to_uint inlen); last by auto => &m _ rest; rewrite uleE /= /#.
  move=> z; wp; conseq (_ : true ==> true); last by islossless.
  by move=> &m; rewrite uleE /=; smt(sub_exact).
qed.
