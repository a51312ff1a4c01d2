(* The hop from arrays of four words to vector instructions. Each operation is justified once,
   and then any program may change `Ops` for `OpsV`. *)
require import AllCore IntDiv List.
from Jasmin require import JModel_x86.

(* --- The same five operations, twice. --- *)
type quad = W4u64.Pack.pack_t.

op [opaque] each (f : W64.t -> W64.t) (x : quad) : quad = W4u64.Pack.map f x.
op [opaque] each2 (f : W64.t -> W64.t -> W64.t) (x y : quad) : quad = W4u64.Pack.map2 f x y.

module Ops = {
  proc add(x y : quad) : quad = { return each2 W64.( + ) x y; }
  (* Multiplies the low 32 bits of each word. *)
  proc mul(x y : quad) : quad = { return each2 mulu64 x y; }
  proc mask(x y : quad) : quad = { return each2 W64.andw x y; }
  proc shl(x : quad, n : int) : quad = { return each (fun (w : W64.t) => w `<<<` n) x; }
  proc shr(x : quad, n : int) : quad = { return each (fun (w : W64.t) => w `>>>` n) x; }
}.

module OpsV = {
  proc add(x y : W256.t) : W256.t = { return VPADD_4u64 x y; }
  proc mul(x y : W256.t) : W256.t = { return VPMULU_256 x y; }
  proc mask(x y : W256.t) : W256.t = { return x `&` y; }
  proc shl(x : W256.t, n : int) : W256.t = { return VPSLL_4u64 x (W128.of_int n); }
  proc shr(x : W256.t, n : int) : W256.t = { return VPSRL_4u64 x (W128.of_int n); }
}.

(* --- What each operation does to word j, or to lane j. --- *)
lemma get_each j f (x : quad) : 0 <= j < 4 => (each f x).[j] = f x.[j].
proof. by move=> lane; rewrite /each W4u64.Pack.mapiE. qed.

lemma get_each2 j f (x y : quad) : 0 <= j < 4 => (each2 f x y).[j] = f x.[j] y.[j].
proof. by move=> lane; rewrite /each2 W4u64.Pack.map2iE. qed.

lemma lane_add (x y : W256.t) j : 0 <= j < 4 => VPADD_4u64 x y \bits64 j = (x \bits64 j) + (y \bits64 j).
proof. exact W4u64.map2bE. qed.

lemma lane_mul (x y : W256.t) j : 0 <= j < 4 => VPMULU_256 x y \bits64 j = mulu64 (x \bits64 j) (y \bits64 j).
proof. exact W4u64.map2bE. qed.

lemma shift_count n : 0 <= n < 64 => to_uint (W64.of_int (to_uint (W128.of_int n))) = n.
proof. by move=> small; rewrite W128.to_uint_small 1:/= 1:/# W64.to_uint_small 1:/= 1:/#. qed.

lemma lane_shl (x : W256.t) n j : 0 <= j < 4 => 0 <= n < 64 =>
  VPSLL_4u64 x (W128.of_int n) \bits64 j = (x \bits64 j) `<<<` n.
proof. by move=> lane small; rewrite /VPSLL_4u64 W4u64.mapbE // shift_count. qed.

lemma lane_shr (x : W256.t) n j : 0 <= j < 4 => 0 <= n < 64 =>
  VPSRL_4u64 x (W128.of_int n) \bits64 j = (x \bits64 j) `>>>` n.
proof. by move=> lane small; rewrite /VPSRL_4u64 W4u64.mapbE // shift_count. qed.

(* --- The hop, one operation at a time: the array holds the lanes of the vector. --- *)
equiv add_hop : Ops.add ~ OpsV.add :
  x{1} = unpack64 x{2} /\ y{1} = unpack64 y{2} ==> res{1} = unpack64 res{2}.
proof. by proc; skip => &1 &2 [-> ->]; rewrite /each2 /VPADD_4u64 W4u64.map2E W4u64.pack4K. qed.

equiv mul_hop : Ops.mul ~ OpsV.mul :
  x{1} = unpack64 x{2} /\ y{1} = unpack64 y{2} ==> res{1} = unpack64 res{2}.
proof. by proc; skip => &1 &2 [-> ->]; rewrite /each2 /VPMULU_256 W4u64.map2E W4u64.pack4K. qed.

equiv mask_hop : Ops.mask ~ OpsV.mask :
  x{1} = unpack64 x{2} /\ y{1} = unpack64 y{2} ==> res{1} = unpack64 res{2}.
proof.
  proc; skip => &1 &2 [-> ->]; apply W4u64.Pack.packP => j lane.
  by rewrite get_each2 // !W4u64.get_unpack64.
qed.

equiv shl_hop : Ops.shl ~ OpsV.shl :
  x{1} = unpack64 x{2} /\ ={n} /\ 0 <= n{2} < 64 ==> res{1} = unpack64 res{2}.
proof. by proc; skip => &1 &2 [-> [-> small]]; rewrite /each /VPSLL_4u64 shift_count // W4u64.mapE W4u64.pack4K. qed.

equiv shr_hop : Ops.shr ~ OpsV.shr :
  x{1} = unpack64 x{2} /\ ={n} /\ 0 <= n{2} < 64 ==> res{1} = unpack64 res{2}.
proof. by proc; skip => &1 &2 [-> [-> small]]; rewrite /each /VPSRL_4u64 shift_count // W4u64.mapE W4u64.pack4K. qed.
