(* What the row-wise and the column-wise AVX2 code share, on the model of chacha20.jazz. *)
require import AllCore IntDiv List.
from Jasmin require import JModel_x86.
require Chacha20_xor.
require import BArray64 BArray1024 Words Buffers ChaCha20Spec Streams ChaCha20Reference.

module Fast = Chacha20_xor.M.

(* --- The hop from words to vectors: each instruction works lane by lane. --- *)
op [opaque smt_opaque] rotated (x : W256.t) (n : int) : W256.t = W8u32.map (fun (w : W32.t) => w `|<<<|` n) x.

lemma lane_add (x y : W256.t) j : VPADD_8u32 x y \bits32 j = (x \bits32 j) + (y \bits32 j).
proof. by case: (0 <= j < 8) => [inside|outside]; [exact W8u32.map2bE | rewrite !W8u32.get_out]. qed.

lemma lane_rotated (x : W256.t) n j : rotated x n \bits32 j = (x \bits32 j) `|<<<|` n.
proof.
  case: (0 <= j < 8) => [inside|outside]; first by rewrite /rotated W8u32.mapbE.
  by rewrite !W8u32.get_out //; apply W32.wordP => i hi.
qed.

(* The library would expand a byte shuffle into eight lanes at once, and terms would grow eightfold with each.
   Under another name, it stays whole. *)
op [opaque smt_opaque] shuffle : W256.t -> W256.t -> W256.t = VPSHUFB_256.

lemma hide_shuffle : VPSHUFB_256 = shuffle.
proof. by rewrite /shuffle. qed.

lemma shuffle_16 x : shuffle x const_rotate16_256 = rotated x 16.
proof. by rewrite /shuffle /rotated rotate16_256_E. qed.

lemma shuffle_8 x : shuffle x const_rotate8_256 = rotated x 8.
proof. by rewrite /shuffle /rotated rotate8_256_E. qed.

lemma two_shifts x y m n : y = x => 0 < m < 32 => n = 32 - m =>
  VPSLL_8u32 x (W128.of_int m) `^` VPSRL_8u32 y (W128.of_int n) = rotated x m.
proof.
  move=> -> small ->; apply W8u32.wordP => j lane.
  rewrite lane_rotated W8u32.xorb32E /VPSLL_8u32 /VPSRL_8u32 !W8u32.mapbE //.
  rewrite !W128.to_uint_small 1,2:/= 1,2:/# !W64.to_uint_small 1,2:/= 1,2:/#.
  by rewrite W32.rol_xor 1:/#.
qed.

lemma lane_broadcast (w : W32.t) j : 0 <= j < 8 => VPBROADCAST_8u32 w \bits32 j = w.
proof. by move=> lane; rewrite /VPBROADCAST_8u32 W8u32.get_pack8 ?(nth_map 0) ?size_map ?size_iota. qed.

hint simplify lane_add, lane_rotated, shuffle_16, shuffle_8, two_shifts.

lemma rotate_words_ok (y : W256.t) (n : int) :
  hoare [Fast.rotate_words : x = y /\ count = n /\ 0 < n < 32 ==> res = rotated y n].
proof.
  by proc; wp; skip => &m [-> [-> small]]; rewrite hide_shuffle /= two_shifts.
qed.

(* --- The first state. --- *)
lemma word_of_row (x : BArray64.t) i j : 0 <= j < 4 => get128 x i \bits32 j = get32 x (4 * i + j).
proof.
  move=> hj; apply W4u8.wordP => b hb.
  by rewrite W128_bits32_bits8 // BArray64.get128d_byte 1:/# BArray64.get32d_byte //; congr; ring.
qed.

lemma words_by_rows (x : BArray64.t) : words x = map (fun i => get128 x (i %/ 4) \bits32 (i %% 4)) (iotared 0 16).
proof. by rewrite /words /= !(word_of_row x 0) // !(word_of_row x 1) // !(word_of_row x 2) // !(word_of_row x 3). qed.

lemma load_halves mem a j : 0 <= j < 2 => loadW64 mem a \bits32 j = loadW32 mem (a + 4 * j).
proof.
  move=> hj; apply W4u8.wordP => b hb.
  by rewrite W64_bits32_bits8 // loadW64_bits8 1:/# loadW32_bits8 // addzA.
qed.

lemma initial_rows_ok (s : state) :
  hoare [Fast.initial_rows : fits key 32 /\ fits nonce 12 /\
    s = first_state (read Glob.mem (to_uint key) 32) counter (read Glob.mem (to_uint nonce) 12) ==> words res = s].
proof.
  proc; wp; skip => &m [key_fits [nonce_fits ->]] /=.
  rewrite words_by_rows /first_state /VPINSR_2u64 /VPINSR_4u32 /VMOV_32 /= !word_of_read //.
  by rewrite !loadW128_bits32 // !load_halves // !advance //; move: key_fits nonce_fits => /#.
qed.

(* --- The key stream, 32 bytes at a time. --- *)
op [opaque smt_opaque] stream_vector (s : state) (v : int) : W256.t =
  pack8_t (W8u32.Pack.init (fun i => word (last_state (skipped s (v %/ 2))) (8 * (v %% 2) + i))).

lemma stream_vector_byte s v i : 0 <= i < 32 => stream_vector s v \bits8 i = stream_of s (32 * v + i).
proof.
  move=> inside; rewrite /stream_vector /stream_of bits8_W8u32_red // W8u32.Pack.initiE 1:/# /=.
  by have [# -> -> ->] : (32 * v + i) %/ 64 = v %/ 2 /\ (32 * v + i) %% 64 %/ 4 = 8 * (v %% 2) + i %/ 4 /\
    (32 * v + i) %% 4 = i %% 4 by smt().
qed.

op has_stream (stream : BArray1024.t) (s : state) (vectors : int) : bool =
  forall v, 0 <= v < vectors => get256 stream v = stream_vector s v.

lemma stream_bytes stream s vectors i : has_stream stream s vectors => 0 <= i < 32 * vectors =>
  stream.[i] = stream_of s i.
proof.
  move=> has inside; have := stream_vector_byte s (i %/ 32) (i %% 32) _; first smt().
  by rewrite -has 1:/# BArray1024.get256d_byte /#.
qed.

(* Four words of one state and the same four of another, from word `at` on. *)
op [opaque smt_opaque] two_rows (s t : state) (at : int) : W256.t =
  pack8 (map (fun i => word s (at + i)) [0; 1; 2; 3] ++ map (fun i => word t (at + i)) [0; 1; 2; 3]).

lemma sort_halves_ok (s : state) (j k half : int) :
  hoare [Fast.sort_halves : (half = 0 \/ half = 1) /\
    x = two_rows (last_state (skipped s j)) (last_state (skipped s k)) (8 * half) /\
    y = two_rows (last_state (skipped s j)) (last_state (skipped s k)) (8 * half + 4)
    ==> res = (stream_vector s (2 * j + half), stream_vector s (2 * k + half))].
proof.
  proc; wp; skip => &m [halves [-> ->]]; rewrite /stream_vector.
  have split_up : forall n, (2 * n + half) %/ 2 = n /\ (2 * n + half) %% 2 = half by smt().
  have [-> ->] := split_up j; have [-> ->] := split_up k.
  rewrite /VPERM2I128 /two_rows /= !W8.of_intwE /int_bit /b2i /=.
  by split; apply W8u32.allP.
qed.

lemma last_word s n i :
  word (last_state (skipped s n)) i = word (iter 10 inner_block (skipped s n)) i + word (skipped s n) i.
proof.
  have : size (iter 10 inner_block (skipped s n)) = size (skipped s n).
  + by rewrite (iterS 9) // {1}/inner_block {2}/skipped /= {1}/quarter /=.
  rewrite /last_state; move: (skipped s n) => ys; move: (iter 10 _ _) => xs.
  elim: xs ys i => [|x xs ih] [|y ys] i //=; 1,2: smt(size_ge0).
  by move=> /addzI sizes; case: (i = 0) => // _; apply ih.
qed.

(* --- Encrypting with a key stream that is in an array. --- *)
lemma eighths n : n %% 32 = 0 => n %% 8 = 0.
proof. by move=> whole; rewrite -(modz_dvd n 32 8) // whole. qed.

lemma xor_stream_ok (after : global_mem_t) (s : state) (vectors : int) :
  hoare [Fast.xor_stream :
    heading_for after Glob.mem out in_0 len s /\ has_stream stream s vectors /\ to_uint len <= 32 * vectors
    ==> Glob.mem = after].
proof.
  proc; exlim Glob.mem => mem.
  conseq (_ : buffers out in_0 (to_uint len) /\ (forall i, 0 <= i < to_uint len => stream.[i] = stream_of s i) /\
              so_far mem Glob.mem out in_0 (stream_of s) (to_uint len) W64.zero
              ==> Glob.mem = xored mem out in_0 (stream_of s) (to_uint len)).
  + by move=> &m; rewrite /so_far /= xored_nothing; smt(stream_bytes word_range).
  + smt().
  while (#[/:2]pre /\ so_far mem Glob.mem out in_0 (stream_of s) (to_uint len) done_0).
  + wp; skip => &m /= [# apart bytes before]; rewrite ultE xor_8 => more.
    have := next_piece 1 _ _ _ _ _ (fun _ => stream{m}.[to_uint done_0{m}]) _ _ apart before; smt(word_range).
  while (#[/:2]pre /\ so_far mem Glob.mem out in_0 (stream_of s) (to_uint len) done_0 /\
         to_uint whole = to_uint len %/ 8 * 8 /\ to_uint done_0 %% 8 = 0).
  + wp; skip => &m /= [# apart bytes before rounded aligned]; rewrite ultE xor_64 => more.
    have := next_piece 8 _ _ _ _ _ (fun i => get64d stream{m} (to_uint done_0{m}) \bits8 i) _ _ apart before _ _;
      first smt().
    - by move=> i inside /=; rewrite BArray1024.get64d_byte //; smt(word_range).
    by move=> [-> ->]; rewrite modzDr.
  wp; while (#[/:2]pre /\ so_far mem Glob.mem out in_0 (stream_of s) (to_uint len) done_0 /\
             to_uint whole = to_uint len %/ 32 * 32 /\ to_uint done_0 %% 32 = 0).
  + wp; skip => &m /= [# apart bytes before rounded aligned]; rewrite ultE xor_256 => more.
    have := next_piece 32 _ _ _ _ _ (fun i => get256d stream{m} (to_uint done_0{m}) \bits8 i) _ _ apart before _ _;
      first smt().
    - by move=> i inside /=; rewrite BArray1024.get256d_byte //; smt(word_range).
    by move=> [-> ->]; rewrite modzDr.
  wp; skip => &m [# apart bytes start] /=; have /= := round_down len{m} 3 _ => //;
    have /= := round_down len{m} 5 _ => //.
  move=> /= -> ->; split=> [//|now count _ [# _ _ before _ /eighths aligned]];
    split=> [//|now' count' _ [# _ _ before' _ _]].
  by split=> [//|now'' total]; rewrite ultE => over [_ [? ->]]; congr; clear bytes aligned => /#.
qed.

lemma xor_stream_ends : islossless Fast.xor_stream.
proof.
  proc; while true (to_uint len - to_uint done_0).
  + by move=> z; wp; skip => &m; rewrite ultE => pre /=; have ? := word_range len{m}; rewrite advance /#.
  while (to_uint whole %% 8 = 0 /\ to_uint done_0 %% 8 = 0) (to_uint whole - to_uint done_0).
  + by move=> z; wp; skip => &m; rewrite ultE => pre /=; have ? := word_range whole{m}; rewrite advance /#.
  wp; while (to_uint whole %% 32 = 0 /\ to_uint done_0 %% 32 = 0) (to_uint whole - to_uint done_0).
  + by move=> z; wp; skip => &m; rewrite ultE => pre /=; have ? := word_range whole{m}; rewrite advance /#.
  wp; skip => &m /=; have /= := round_down len{m} 3 _ => //; have /= := round_down len{m} 5 _ => //.
  move=> /= by32 by8; rewrite by32 by8 !modzMl /= => count; rewrite ultE by32; split=> [_ /#|_ /eighths -> /= count'].
  by rewrite ultE by8; split=> [_ /#|_ _ total]; rewrite ultE /#.
qed.
