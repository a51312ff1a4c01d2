(* What every version of ChaCha20 shares: the statement of its theorem, and how
   a message in memory is encrypted piece by piece. *)
require import AllCore IntDiv List.
from Jasmin require import JModel_x86.
require import Words Buffers ChaCha20Spec.

(* --- What a caller must see to, and may expect. The key and the nonce may overlap the output. --- *)
op separate (a b n : int) : bool = a = b \/ a + n <= b \/ b + n <= a.

op buffers (out in_0 : W64.t) (n : int) : bool =
  fits out n /\ fits in_0 n /\ separate (to_uint out) (to_uint in_0) n.

op can_encrypt (out in_0 len key nonce : W64.t) : bool =
  buffers out in_0 (to_uint len) /\ fits key 32 /\ fits nonce 12.

op encrypted (mem : global_mem_t) (out in_0 len key nonce : W64.t) (counter : W32.t) : global_mem_t =
  stores mem (to_uint out)
    (chacha20 (read mem (to_uint key) 32) counter (read mem (to_uint nonce) 12)
       (read mem (to_uint in_0) (to_uint len))).

lemma can_encrypt_in_place :
  can_encrypt (W64.of_int 4096) (W64.of_int 4096) (W64.of_int 2000) (W64.of_int 64) (W64.of_int 96).
proof. by rewrite /can_encrypt /buffers /fits /separate. qed.

lemma can_encrypt_apart :
  can_encrypt (W64.of_int 8192) (W64.of_int 4096) (W64.of_int 2000) (W64.of_int 64) (W64.of_int 96).
proof. by rewrite /can_encrypt /buffers /fits /separate. qed.

(* --- The key stream from a state on. --- *)
op [opaque smt_opaque] skipped (s : state) (blocks : int) : state =
  map (fun i => if i = 12 then word s 12 + W32.of_int blocks else word s i) (iotared 0 16).

op [opaque smt_opaque] stream_of (s : state) (i : int) : W8.t =
  word (last_state (skipped s (i %/ 64))) (i %% 64 %/ 4) \bits8 (i %% 4).

lemma skipped_twice s a b : skipped (skipped s a) b = skipped s (a + b).
proof. by rewrite /skipped /=. qed.

lemma stream_later s blocks i : stream_of (skipped s blocks) i = stream_of s (64 * blocks + i).
proof.
  have [# block byte low] : (64 * blocks + i) %/ 64 = blocks + i %/ 64 /\
    (64 * blocks + i) %% 64 = i %% 64 /\ (64 * blocks + i) %% 4 = i %% 4 by smt().
  by rewrite /stream_of skipped_twice block byte low.
qed.

lemma stream_of_first key counter nonce : stream_of (first_state key counter nonce) = key_stream key counter nonce.
proof.
  apply fun_ext => i; rewrite /stream_of /key_stream /chacha20_block /serialize nth_mkseq 1:/# /=.
  by rewrite (modz_dvd i 64 4) // /skipped /first_state /=.
qed.

(* --- Memory after n bytes have been encrypted with the key stream ks. --- *)
op [opaque smt_opaque] xored (mem : global_mem_t) (out in_0 : W64.t) (ks : int -> W8.t) (n : int) : global_mem_t =
  stores mem (to_uint out) (mkseq (fun i => mem.[to_uint in_0 + i] `^` ks i) n).

lemma get_xored mem out in_0 ks n a : (xored mem out in_0 ks n).[a] =
  if 0 <= a - to_uint out < n then mem.[to_uint in_0 + (a - to_uint out)] `^` ks (a - to_uint out) else mem.[a].
proof.
  rewrite /xored get_storesE size_mkseq; case: (0 <= a - to_uint out < n) => [inside|/#].
  by rewrite nth_mkseq // ifT 1:/#.
qed.

lemma xored_nothing mem out in_0 ks : xored mem out in_0 ks 0 = mem.
proof. by rewrite /xored mkseq0 store0. qed.

lemma xored_same mem out in_0 ks ks' n : (forall i, 0 <= i < n => ks i = ks' i) =>
  xored mem out in_0 ks n = xored mem out in_0 ks' n.
proof. by move=> same; apply mem_eq_ext => a; rewrite !get_xored /#. qed.

lemma encrypted_xored mem out in_0 len key nonce counter :
  encrypted mem out in_0 len key nonce counter = xored mem out in_0
    (stream_of (first_state (read mem (to_uint key) 32) counter (read mem (to_uint nonce) 12))) (to_uint len).
proof.
  rewrite /encrypted /xored /chacha20 stream_of_first size_read; first smt(word_range).
  by congr; apply eq_in_mkseq => i inside /=; rewrite {1}/read nth_mkseq.
qed.

(* This is where the buffers must be separate: the bytes still to be read have not been written. *)
lemma xored_more mem out in_0 ks ks' n k : 0 <= n => 0 <= k => buffers out in_0 (n + k) =>
  (forall i, 0 <= i < k => ks' i = ks (n + i)) =>
  xored (xored mem out in_0 ks n) (out + W64.of_int n) (in_0 + W64.of_int n) ks' k = xored mem out in_0 ks (n + k).
proof.
  move=> n0 k0 [out_fits [in_fits apart]] same; apply mem_eq_ext => a.
  rewrite !get_xored !advance // 1,2:/#.
  by case: (0 <= a - (to_uint out + n) < k) => [inside|/#]; rewrite same // /#.
qed.

(* --- One load, one xor and one store, at each width. --- *)
lemma xor_8 mem out in_0 (w : W8.t) :
  storeW8 mem (to_uint out) (loadW8 mem (to_uint in_0) `^` w) = xored mem out in_0 (fun _ => w) 1.
proof. by rewrite /xored mkseq1 stores_cons store0 storeW8E. qed.

lemma xor_32 mem out in_0 (w : W32.t) :
  storeW32 mem (to_uint out) (loadW32 mem (to_uint in_0) `^` w) = xored mem out in_0 (fun i => w \bits8 i) 4.
proof.
  rewrite storeW32E /xored iotaredE; congr; apply eq_in_mkseq => i inside /=.
  by rewrite loadW32_bits8.
qed.

lemma xor_64 mem out in_0 (w : W64.t) :
  storeW64 mem (to_uint out) (loadW64 mem (to_uint in_0) `^` w) = xored mem out in_0 (fun i => w \bits8 i) 8.
proof.
  rewrite storeW64E /xored iotaredE; congr; apply eq_in_mkseq => i inside /=.
  by rewrite loadW64_bits8.
qed.

lemma xor_256 mem out in_0 (w : W256.t) :
  storeW256 mem (to_uint out) (loadW256 mem (to_uint in_0) `^` w) = xored mem out in_0 (fun i => w \bits8 i) 32.
proof.
  rewrite storeW256E /xored iotaredE; congr; apply eq_in_mkseq => i inside /=.
  by rewrite /loadW256 W32u8.pack32bE // W32u8.Pack.initiE.
qed.

(* --- A loop over pieces of k bytes, which counts the bytes done. --- *)
op so_far (mem now : global_mem_t) (out in_0 : W64.t) (ks : int -> W8.t) (n : int) (count : W64.t) : bool =
  to_uint count <= n /\ now = xored mem out in_0 ks (to_uint count).

lemma next_piece k mem now out in_0 ks ks' n count :
  buffers out in_0 n => so_far mem now out in_0 ks n count => 0 <= k <= n - to_uint count =>
  (forall i, 0 <= i < k => ks' i = ks (to_uint count + i)) =>
  so_far mem (xored now (out + count) (in_0 + count) ks' k) out in_0 ks n (count + W64.of_int k) /\
  to_uint (count + W64.of_int k) = to_uint count + k.
proof.
  move=> apart [_ ->] room same; have ? := word_range count; have ? := word_range out.
  rewrite /so_far advance 1,2:/# -(xored_more mem out in_0 ks ks') 1..3:/# // /#.
qed.

lemma round_down (n : W64.t) k : 0 <= k < 64 => to_uint (n `&` W64.of_int (- 2 ^ k)) = to_uint n %/ 2 ^ k * 2 ^ k.
proof.
  move=> small; have -> : W64.of_int (- 2 ^ k) = invw (W64.masklsb k).
  + have := W64.twos_compl (W64.masklsb k); rewrite lez_maxr 1:/# => negated.
    by rewrite -(W64.WRingA.addrK W64.one (W64.invw _)) -negated W64.of_intN' W64.of_intS' /#.
  by have [_] := W64.splitAtP k n _; [smt() | rewrite /splitMask /= mulzC].
qed.

(* --- A loop that moves its pointers: encrypting what is left, from state s, will give `after`. --- *)
op heading_for (after mem : global_mem_t) (out in_0 len : W64.t) (s : state) : bool =
  buffers out in_0 (to_uint len) /\ after = xored mem out in_0 (stream_of s) (to_uint len).

lemma next_blocks blocks after mem out in_0 (len step : W64.t) s :
  heading_for after mem out in_0 len s => 0 <= blocks => to_uint step = min (to_uint len) (64 * blocks) =>
  heading_for after (xored mem out in_0 (stream_of s) (to_uint step)) (out + step) (in_0 + step) (len - step)
    (skipped s blocks).
proof.
  move=> [apart ->] some taken; have ? := word_range step.
  rewrite /heading_for W64.to_uintB 1:uleE 1:/#; split.
  + by rewrite /buffers /fits !add_exact /#.
  have /= -> := xored_more mem out in_0 (stream_of s) (stream_of (skipped s blocks)) (to_uint step)
    (to_uint len - to_uint step) _ _ _ _; 1..3,5: smt().
  by move=> i inside; rewrite stream_later /#.
qed.

lemma arrived after mem out in_0 len s : heading_for after mem out in_0 len s => !(W64.zero \ult len) => mem = after.
proof.
  by rewrite ultE /= => -[_ ->] over; rewrite (_ : to_uint len = 0) ?xored_nothing; smt(word_range).
qed.

(* --- A loop that counts the rounds down by two: those still to come will turn s into `target`. --- *)
op [opaque smt_opaque] rounds_left (rounds : W32.t) (s target : state) : bool =
  to_uint rounds %% 2 = 0 /\ iter (to_uint rounds %/ 2) inner_block s = target.

lemma all_rounds s : rounds_left (W32.of_int 20) s (iter 10 inner_block s).
proof. by rewrite /rounds_left. qed.

lemma count_down (rounds : W32.t) : to_uint rounds %% 2 = 0 => W32.zero \ult rounds =>
  to_uint (rounds - W32.of_int 2) = to_uint rounds - 2.
proof. by rewrite ultE /= => even more; rewrite W32.to_uintB ?uleE /= /#. qed.

lemma two_rounds rounds s target : rounds_left rounds s target => W32.zero \ult rounds =>
  rounds_left (rounds - W32.of_int 2) (inner_block s) target.
proof.
  rewrite /rounds_left => -[even <-] more; rewrite count_down //; move: more; rewrite ultE /= => more.
  by rewrite -iterSr 1:/#; split=> [/#|]; congr => /#.
qed.

lemma no_rounds rounds s target : rounds_left rounds s target => !(W32.zero \ult rounds) => s = target.
proof. by rewrite /rounds_left ultE /= => -[_ <-] over; rewrite iter0 /#. qed.
