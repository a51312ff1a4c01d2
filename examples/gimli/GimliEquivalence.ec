(* Vector Gimli equals reference Gimli, on the models that jasmin2ec extracts from them. *)
require import AllCore IntDiv List.
from Jasmin require import JModel_x86.
require import BArray48.
require Gimli_reference Gimli_vector.

module Reference = Gimli_reference.M.
module Vector = Gimli_vector.M.

(* --- One state, seen as twelve words or as three rows. --- *)
op row (state : BArray48.t) (j : int) : W128.t =
  pack4 [get32 state (4 * j); get32 state (4 * j + 1); get32 state (4 * j + 2); get32 state (4 * j + 3)].

lemma load_row state j : get128 state j = row state j.
proof.
  apply W16u8.wordP => i hi; rewrite get128d_byte // /row bits8_W4u32_red //.
  by rewrite W4u32.Pack.get_of_list 1:/# /=; smt(get32d_byte).
qed.

lemma store_rows (old state : BArray48.t) :
  set128 (set128 (set128 old 0 (row state 0)) 1 (row state 1)) 2 (row state 2) = state.
proof.
  apply ext_eq128 => j inside; rewrite -!load_row.
  by have [->|[->|->]] : j = 0 \/ j = 1 \/ j = 2 by smt().
qed.

(* --- The non-linear box, on one column and on four. --- *)
lemma xor_reverse (a b c : W32.t) : a `^` b `^` c = c `^` b `^` a.
proof. by rewrite W32.xorwC (W32.xorwC a) W32.xorwA. qed.

op [opaque] box (x y z : W32.t) : W32.t * W32.t * W32.t =
  let (x, y) = (x `|<<<|` 24, y `|<<<|` 9) in
  (z `^` y `^` ((x `&` y) `<<<` 3), y `^` x `^` ((x `|` z) `<<<` 1), x `^` (z `<<<` 1) `^` ((y `&` z) `<<<` 2)).

lemma one_box (x0 y0 z0 : W32.t) :
  phoare [Reference.sp_box : x = x0 /\ y = y0 /\ z = z0 ==> res = box x0 y0 z0] = 1%r.
proof.
  proc; auto => &m />; rewrite /box /(`|<<|`) /(`<<`) /=.
  by do! split; rewrite xor_reverse.
qed.

op boxes (x y z : W128.t) : W128.t * W128.t * W128.t =
  let b = fun i => box (x \bits32 i) (y \bits32 i) (z \bits32 i) in
  (pack4 [(b 0).`1; (b 1).`1; (b 2).`1; (b 3).`1],
   pack4 [(b 0).`2; (b 1).`2; (b 2).`2; (b 3).`2],
   pack4 [(b 0).`3; (b 1).`3; (b 2).`3; (b 3).`3]).

(* Every instruction works lane by lane, even the byte shuffle that rotates by 24. *)
lemma lane_shifts (w : W128.t) (count i : int) : 0 <= i < 4 => 0 <= count < 32 =>
  VPSLL_4u32 w (W128.of_int count) \bits32 i = (w \bits32 i) `<<<` count /\
  VPSRL_4u32 w (W128.of_int count) \bits32 i = (w \bits32 i) `>>>` count.
proof.
  move=> hi small; rewrite /VPSLL_4u32 /VPSRL_4u32 !W4u32.mapbE //.
  by rewrite W128.to_uint_small 1:/= 1:/# W64.to_uint_small 1:/= 1:/#.
qed.

lemma lane_left w count i : 0 <= i < 4 => 0 <= count < 32 =>
  VPSLL_4u32 w (W128.of_int count) \bits32 i = (w \bits32 i) `<<<` count.
proof. by move=> hi /(lane_shifts w _ _ hi). qed.

lemma lane_right w count i : 0 <= i < 4 => 0 <= count < 32 =>
  VPSRL_4u32 w (W128.of_int count) \bits32 i = (w \bits32 i) `>>>` count.
proof. by move=> hi /(lane_shifts w _ _ hi). qed.

lemma lane_rotate w i : 0 <= i < 4 =>
  VPSHUFB_128 w Gimli_vector.rOTATE_24 \bits32 i = (w \bits32 i) `|<<<|` 24.
proof. by move=> hi; rewrite rotate24_128_E W4u32.mapbE. qed.

lemma by_lanes (a b c x y z : W128.t) :
  (forall i, 0 <= i < 4 =>
     (a \bits32 i, b \bits32 i, c \bits32 i) = box (x \bits32 i) (y \bits32 i) (z \bits32 i)) =>
  (a, b, c) = boxes x y z.
proof. by move=> lanes; rewrite /boxes /= -!lanes //=; do! split; apply W4u32.allP. qed.

lemma four_boxes (x0 y0 z0 : W128.t) :
  phoare [Vector.sp_boxes : x = x0 /\ y = y0 /\ z = z0 ==> res = boxes x0 y0 z0] = 1%r.
proof.
  proc; inline *; wp; skip => &m [# <- <- <-] /=.
  apply by_lanes => i hi.
  have /= turned := lane_rotate x{m} i hi.
  rewrite !(lane_left _ _ _ hi) // !(W4u32.andb32E, W4u32.orb32E, W4u32.xorb32E).
  rewrite !(lane_left _ _ _ hi) // !(lane_right _ _ _ hi) // turned.
  rewrite (W32.rol_xor_simplify _ _ 9 23) // /box /=.
  by do! split; apply W32.xorwC || (rewrite W32.xorwC; congr; apply W32.xorwC).
qed.

(* --- The rounds run in step. --- *)
equiv vector_is_reference : Reference.gimli_reference ~ Vector.gimli_vector : ={state} ==> ={res}.
proof.
  proc; wp.
  while (={round} /\ (x, y, z){2} = (row state 0, row state 1, row state 2){1}); last first.
  + by wp; skip => &1 &2 ->; rewrite !load_row /= => state1 *; smt(store_rows).
  seq 2 1 : (={round} /\ (x, y, z){2} = (row state 0, row state 1, row state 2){1}).
  + (* Four columns on the left, one call on the right. *)
    ecall{2} (four_boxes x{2} y{2} z{2}).
    unroll for{1} 2; do 4! (wp; ecall{1} (one_box x{1} y{1} z{1})).
    by wp; skip => &1 &2 /= [# -> -> -> -> _ _]; rewrite /boxes /row /=.
  (* The swaps are shuffles of the first row. *)
  inline *; wp; skip => &1 &2 /= [# -> -> -> ->].
  by rewrite /row /VPSHUFD_128 /VPSHUFD_128_B /VMOV_32 /= /#.
qed.
