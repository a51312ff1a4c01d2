(* The model that jasmin2ec extracts from scalar.jazz computes Poly1305,
   for every key and every message. The theorem is at the end. *)
require import AllCore IntDiv List.
from Jasmin require import JModel_x86.
require import BArray16 BArray24 Poly1305_scalar Poly1305Spec Words Buffers ScalarLimbs.

(* --- Loading blocks. --- *)
lemma load_words_ok (x : int) :
  hoare [M.load_words : x = number (read Glob.mem (to_uint in_0) 16) /\ fits in_0 16 ==> value2 res = x].
proof.
  proc; wp; skip => &m [-> inside].
  by rewrite /value2 /= advance // 1:/# load_two_words.
qed.

lemma shift_byte_in (high low : W64.t) (b : W8.t) : wide high low < 256 ^ 15 =>
  wide ((high `<<` W8.of_int 8) `|` (low `>>` W8.of_int 56)) ((low `<<` W8.of_int 8) `|` zeroextu64 b)
  = to_uint b + 256 * wide high low.
proof.
  have /= byte := W8.to_uint_cmp b.
  rewrite /wide !W64.shl_shlw // !shift_in // ?W8u8.to_uint_zeroextu64 ?shift_right //=; smt(word_range).
qed.

lemma load_short_ok (mem : global_mem_t) (a n : int) :
  hoare [M.load_short :
    Glob.mem = mem /\ a = to_uint in_0 /\ n = to_uint inlen /\ n < 16 /\ fits in_0 n /\ marker = 1
    ==> value2 res = number (read mem a n ++ [W8.one])].
proof.
  proc.
  (* m holds the bytes from inlen on. *)
  while (Glob.mem = mem /\ a = to_uint in_0 /\ to_uint inlen <= n < 16 /\ fits in_0 n /\
         value2 m = number (read mem (a + to_uint inlen) (n - to_uint inlen) ++ [W8.one])).
  + wp; skip => &m /= [# -> ->> rest short inside]; rewrite ultE /value2 /= => so_far more.
    have less : to_uint (inlen{m} - W64.one) = to_uint inlen{m} - 1 by rewrite sub_exact /#.
    rewrite shift_byte_in so_far.
    - by apply number_below; rewrite size_cat size_read /= /#.
    rewrite (add_exact in_0{m}) less 1:/# (read_first mem (_ + (_ - 1))) 1:/# /loadW8 /=.
    smt().
  wp; skip => &m /= [# -> -> -> short inside ->] /=.
  rewrite read_nothing {1}/value2 /wide /=; split=> [/#|rest m].
  by rewrite ultE /=; smt(word_range).
qed.

(* --- Absorbing a message. --- *)
(* With h so far, and inlen bytes still to read at pointer, the accumulator will end as `target`. *)
op on_course (mem : global_mem_t) (k target : int) (h : BArray24.t) (pointer inlen : W64.t) : bool =
  value h < 5 * two128 /\ fits pointer (to_uint inlen) /\
  absorb k (value h %% p) (read mem (to_uint pointer) (to_uint inlen)) = target.

lemma absorb_blocks_ok (mem : global_mem_t) (k target : int) :
  hoare [M.absorb_blocks :
    Glob.mem = mem /\ clamped r k /\ on_course mem k target h in_0 inlen
    ==> on_course mem k target res.`1 res.`2 res.`3 /\ to_uint res.`3 < 16].
proof.
  proc; while (Glob.mem = mem /\ clamped r k /\ on_course mem k target h in_0 inlen); last first.
  + by wp; skip => &m /= [# -> -> ->] /= h' in' rest; rewrite uleE /= /#.
  wp; ecall (multiply_ok (value h) k).
  ecall (add_block_ok (value h + value2 m + two128)).
  ecall (load_words_ok (number (read mem (to_uint in_0) 16))).
  skip => &m /= [# -> -> [small [inside <-]]]; rewrite uleE /= => more.
  split=> [/#|_ m ->]; split=> [//|_ sum [-> below]]; split=> [/#|_ h' [product small']].
  rewrite /on_course /fits advance // 1:/# sub_exact // product small' /=.
  by rewrite -(absorb_whole _ _ _ _ _ more) step_reduced /step addzA /#.
qed.

lemma absorb_ok (mem : global_mem_t) (k target : int) :
  hoare [M.absorb :
    Glob.mem = mem /\ clamped r k /\ on_course mem k target h in_0 inlen ==> holds res target].
proof.
  proc; seq 2 : (#pre /\ to_uint inlen < 16).
  + by call (absorb_blocks_ok mem k target); auto.
  if; last first.
  + skip => &m /= [# _ _ [small [_ <-]] _]; rewrite ultE /= => nothing.
    have -> : to_uint inlen{m} = 0 by smt(word_range).
    by rewrite read_nothing absorb_nothing.
  ecall (multiply_ok (value h) k).
  ecall (add_block_ok (value h + value2 m)).
  ecall (load_short_ok mem (to_uint in_0) (to_uint inlen)).
  skip => &m /= [# -> -> [small [inside <-]] short]; rewrite ultE /= => more.
  split=> [//|_ m ->]; split=> [//|_ sum [-> below]]; split=> [/#|_ h'].
  by rewrite absorb_short // step_reduced /step.
qed.

(* --- Writing the tag. --- *)
lemma store_tag_ok (mem : global_mem_t) (a x y : int) :
  hoare [M.store_tag :
    Glob.mem = mem /\ a = to_uint out /\ fits out 16 /\ holds h x /\
    y = number (read mem (to_uint key + 16) 16) /\ fits key 32
    ==> Glob.mem = stores mem a (Poly1305Spec.tag x y)].
proof.
  proc; wp; call (finish_ok x y); call (load_words_ok y).
  wp; skip => &m /= [# -> -> out_fits -> half key_fits] /=.
  rewrite /fits !advance // 1,2:/#; split=> [/#|_ m -> /= result].
  exact store_two_words.
qed.

(* --- The whole function. --- *)
(* What a caller may expect of any Poly1305. The buffers may overlap. *)
op callable (out in_0 inlen key : W64.t) : bool =
  fits out 16 /\ fits in_0 (to_uint inlen) /\ fits key 32.

op with_tag (mem : global_mem_t) (out in_0 inlen key : W64.t) : global_mem_t =
  stores mem (to_uint out)
    (poly1305 (read mem (to_uint key) 32) (read mem (to_uint in_0) (to_uint inlen))).

lemma scalar_if_it_ends (after : global_mem_t) :
  hoare [M.poly1305_scalar :
    callable out in_0 inlen key /\ after = with_tag Glob.mem out in_0 inlen key ==> Glob.mem = after].
proof.
  proc; exlim Glob.mem, in_0, inlen, key => mem msg length key_at.
  pose half := number (read mem (to_uint key_at) 16).
  pose x := absorb (clamp half) 0 (read mem (to_uint msg) (to_uint length)).
  ecall (store_tag_ok mem (to_uint out) x (number (read mem (to_uint key_at + 16) 16))).
  call (absorb_ok mem (clamp half) x); call (start_ok half); call (load_words_ok half).
  wp; skip => &m /= [# <- <- <- <- [out_fits [in_fits key_fits]] ->] /=.
  rewrite /with_tag /poly1305 take_read // drop_read //= -/half -/x.
  smt().
qed.

(* Both loops count inlen down, so they end. *)
lemma absorb_ends : islossless M.absorb.
proof.
  have load_short_ends : islossless M.load_short.
  + proc; while true (to_uint inlen); last by auto; smt(W64.ultE W64.to_uint0).
    by auto => &m; rewrite ultE /=; smt(sub_exact).
  have absorb_blocks_ends : islossless M.absorb_blocks.
  + proc; while true (to_uint inlen); last by auto => &m rest ended; rewrite uleE /= /#.
    move=> z; wp; conseq (_ : true ==> true); last by islossless.
    by move=> &m; rewrite uleE /=; smt(sub_exact).
  by islossless.
qed.

(* The theorem. If no buffer wraps round the end of the address space, the function
   returns, and memory is as it was except for the RFC's tag in the 16 bytes at out. *)
lemma scalar_correct (after : global_mem_t) :
  phoare [M.poly1305_scalar :
    callable out in_0 inlen key /\ after = with_tag Glob.mem out in_0 inlen key ==> Glob.mem = after] = 1%r.
proof.
  have ends : islossless M.poly1305_scalar by have ? := absorb_ends; islossless.
  by conseq ends (scalar_if_it_ends after).
qed.

(* The same, byte by byte. *)
lemma rest_unchanged mem (out in_0 inlen key : W64.t) a : !(to_uint out <= a < to_uint out + 16) =>
  (with_tag mem out in_0 inlen key).[a] = mem.[a].
proof. by move=> outside; rewrite /with_tag get_storesE /poly1305 /tag W16u8.size_to_list outside. qed.
