(* The AVX2 multiply and carry, in two hops:
     on arrays (Ops) = on vectors (OpsV) = the model that jasmin2ec extracts from avx2.jazz. *)
require import AllCore IntDiv List.
from Jasmin require import JModel_x86.
require import Array5 BArray160 Poly1305_avx2 Ops.

(* --- Five vectors, as five arrays of four words. --- *)
type quads = quad Array5.t.

op [opaque smt_opaque] unpacked (h : BArray160.t) : quads = Array5.init (fun i => unpack64 (get256 h i)).

lemma unpacked_get h i : 0 <= i < 5 => (unpacked h).[i] = unpack64 (get256 h i).
proof. by move=> inside; rewrite /unpacked initiE. qed.

lemma unpacked_set h i w : 0 <= i < 5 => unpacked (set256 h i w) = (unpacked h).[i <- unpack64 w].
proof.
  move=> inside; apply Array5.tP => k hk.
  by rewrite Array5.get_setE // !unpacked_get // get_set256E /#.
qed.

(* --- The same program, twice. --- *)
module OnArrays = {
  proc multiply(h r r5 : quads) : quads = {
    var d, t, i, k;
    d <- unpacked witness;
    k <- 0;
    while (k < 5) { t <@ Ops.mul(h.[0], r.[k]); d.[k] <- t; k <- k + 1; }
    i <- 1;
    while (i < 5) {
      k <- 0;
      while (k < 5) {
        t <@ Ops.mul(h.[i], if i <= k then r.[k - i] else r5.[k - i + 5]);
        t <@ Ops.add(d.[k], t);
        d.[k] <- t;
        k <- k + 1;
      }
      i <- i + 1;
    }
    return d;
  }

  proc carry_limb(h : quads, i : int) : quads = {
    var c, t;
    c <@ Ops.shr(h.[i], 26);
    t <@ Ops.mask(h.[i], unpack64 lIMB_MASK);
    h.[i] <- t;
    if (i = 4) { t <@ Ops.shl(c, 2); c <@ Ops.add(t, c); }
    t <@ Ops.add(h.[(i + 1) %% 5], c);
    return h.[(i + 1) %% 5 <- t];
  }

  proc carry(h : quads) : quads = {
    h <@ carry_limb(h, 0); h <@ carry_limb(h, 3); h <@ carry_limb(h, 1); h <@ carry_limb(h, 4);
    h <@ carry_limb(h, 2); h <@ carry_limb(h, 0); h <@ carry_limb(h, 3);
    return h;
  }
}.

module OnVectors = {
  proc multiply(h r r5 : BArray160.t) : BArray160.t = {
    var d, t, i, k;
    d <- witness;
    k <- 0;
    while (k < 5) { t <@ OpsV.mul(get256 h 0, get256 r k); d <- set256 d k t; k <- k + 1; }
    i <- 1;
    while (i < 5) {
      k <- 0;
      while (k < 5) {
        t <@ OpsV.mul(get256 h i, if i <= k then get256 r (k - i) else get256 r5 (k - i + 5));
        t <@ OpsV.add(get256 d k, t);
        d <- set256 d k t;
        k <- k + 1;
      }
      i <- i + 1;
    }
    return d;
  }

  proc carry_limb(h : BArray160.t, i : int) : BArray160.t = {
    var c, t;
    c <@ OpsV.shr(get256 h i, 26);
    t <@ OpsV.mask(get256 h i, lIMB_MASK);
    h <- set256 h i t;
    if (i = 4) { t <@ OpsV.shl(c, 2); c <@ OpsV.add(t, c); }
    t <@ OpsV.add(get256 h ((i + 1) %% 5), c);
    return set256 h ((i + 1) %% 5) t;
  }

  proc carry(h : BArray160.t) : BArray160.t = {
    h <@ carry_limb(h, 0); h <@ carry_limb(h, 3); h <@ carry_limb(h, 1); h <@ carry_limb(h, 4);
    h <@ carry_limb(h, 2); h <@ carry_limb(h, 0); h <@ carry_limb(h, 3);
    return h;
  }
}.

(* --- From Ops to OpsV. These proofs know nothing of what the operations compute. --- *)
equiv multiply_on_vectors : OnArrays.multiply ~ OnVectors.multiply :
  (h, r, r5){1} = (unpacked h, unpacked r, unpacked r5){2} ==> res{1} = unpacked res{2}.
proof.
  proc.
  while (#pre /\ ={i} /\ 0 <= i{2} /\ d{1} = unpacked d{2}).
  + wp; while (#pre /\ ={k} /\ 0 <= k{2}); last by auto => /#.
    by wp; call add_hop; call mul_hop; skip; smt(unpacked_get unpacked_set).
  wp; while (#pre /\ ={k} /\ 0 <= k{2} /\ d{1} = unpacked d{2}); last by auto.
  by wp; call mul_hop; skip; smt(unpacked_get unpacked_set).
qed.

equiv carry_limb_on_vectors : OnArrays.carry_limb ~ OnVectors.carry_limb :
  h{1} = unpacked h{2} /\ ={i} /\ 0 <= i{2} < 5 ==> res{1} = unpacked res{2}.
proof.
  proc; seq 3 3 : (#pre /\ c{1} = unpack64 c{2}).
  + by wp; call mask_hop; call shr_hop; skip; smt(unpacked_get unpacked_set).
  seq 1 1 : (#pre); first by if => //; call add_hop; call shl_hop.
  by call add_hop; skip; smt(unpacked_get unpacked_set).
qed.

equiv carry_on_vectors : OnArrays.carry ~ OnVectors.carry : h{1} = unpacked h{2} ==> res{1} = unpacked res{2}.
proof. by proc; do 7! call carry_limb_on_vectors. qed.

(* --- From OpsV to the extracted model: inline the calls. --- *)
equiv multiply_extracted : OnVectors.multiply ~ M.multiply_lanes : ={arg} ==> ={res}.
proof.
  proc; inline *; wp.
  while (={h, r, r5, d, i}); first by wp; while (={h, r, r5, d, i, k}); auto => /#.
  by wp; while (={h, r, r5, d, k}); auto.
qed.

equiv carry_extracted : OnVectors.carry ~ M.carry_lanes : ={arg} ==> ={res}.
proof.
  have one : equiv [OnVectors.carry_limb ~ M.carry_limb : ={arg} ==> ={res}] by proc; inline *; auto => /#.
  by proc; do 7! call one.
qed.

(* --- Both hops together. --- *)
equiv multiply_hops : M.multiply_lanes ~ OnArrays.multiply :
  (h, r, r5){2} = (unpacked h, unpacked r, unpacked r5){1} ==> res{2} = unpacked res{1}.
proof.
  symmetry; transitivity OnVectors.multiply
    ((h, r, r5){1} = (unpacked h, unpacked r, unpacked r5){2} ==> res{1} = unpacked res{2})
    (={arg} ==> ={res}); [smt() | done | exact multiply_on_vectors | exact multiply_extracted].
qed.

equiv carry_hops : M.carry_lanes ~ OnArrays.carry : h{2} = unpacked h{1} ==> res{2} = unpacked res{1}.
proof.
  symmetry; transitivity OnVectors.carry (h{1} = unpacked h{2} ==> res{1} = unpacked res{2})
    (={arg} ==> ={res}); [smt() | done | exact carry_on_vectors | exact carry_extracted].
qed.
