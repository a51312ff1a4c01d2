(* 2^130 - 5 is prime, by Pocklington's method. The large numbers below are a certificate:
   they were found outside EasyCrypt, which checks them by computing. *)
require import AllCore IntDiv List StdOrder.

(* --- A number with no small prime factor is prime. --- *)
lemma proper_factors n : 1 < n => !prime n => exists a b, 1 < a /\ a <= b /\ n = a * b.
proof.
  move=> big; rewrite /prime big /= negb_forall => -[q] /=.
  rewrite negb_imply -dvdz_norml dvdzP => -[[k product] proper].
  have [two_q two_k] : 1 < `|q| /\ 1 < k by smt().
  by case: (k <= `|q|) => order; [exists k `|q| | exists `|q| k]; smt().
qed.

lemma prime_factor n : 0 <= n => 1 < n => exists d, prime d /\ d %| n.
proof.
  elim/sintind: n => n _ ih big; case: (prime n) => [is_prime | composite].
  + by exists n; rewrite dvdzz.
  have [a b [# two_a order product]] := proper_factors n big composite.
  have [d [is_prime divides]] := ih a _ two_a; first smt().
  by exists d; rewrite product dvdz_mulr.
qed.

lemma no_small_factor bound n : 0 < bound => 1 < n < bound * bound =>
  (forall d, prime d => d %| n => bound <= d) => prime n.
proof.
  move=> positive [big small] factors; case: (prime n) => // composite.
  have [a b [# two_a order product]] := proper_factors n big composite.
  have [d [is_prime divides]] := prime_factor a _ two_a; first smt().
  have := factors d is_prime _; first by rewrite product dvdz_mulr.
  have := dvdn_le d a _ divides; first smt().
  by have := IntOrder.ler_pmul bound a bound b; smt().
qed.

lemma trial_division bound n : 2 <= bound => 1 < n < bound * bound =>
  all (fun d => n %% d <> 0) (iota_ 2 (bound - 2)) => prime n.
proof.
  move=> two small /allP tried; apply (no_small_factor bound) => // [/# | d /gt1_prime].
  by have := tried d; rewrite mem_iota dvdzE /#.
qed.

(* --- Powers modulo n, by square and multiply. --- *)
op [opaque smt_opaque] power_mod (n b e : int) : int = b ^ e %% n.

lemma power_of_residue n b e : 0 <= e => (b %% n) ^ e %% n = b ^ e %% n.
proof.
  elim: e => [|e positive ih]; first by rewrite !expr0.
  by rewrite !exprS // modzMml -modzMmr ih modzMmr.
qed.

lemma power_mod_zero n b : power_mod n b 0 = 1 %% n.
proof. by rewrite /power_mod expr0. qed.

lemma power_mod_halve n b e : 0 < e =>
  power_mod n b e = (if e %% 2 = 0 then 1 else b) * power_mod n (b * b %% n) (e %/ 2) %% n.
proof.
  move=> positive; rewrite /power_mod power_of_residue 1:/# modzMmr -expr2 -exprM; congr; congr.
  by case: (e %% 2 = 0) => parity /=; [| rewrite -exprS 1:/#]; congr => /#.
qed.

(* --- Pocklington's test. --- *)
(* Modulo every factor of n, b^q is 1 and b is not, since b - 1 has the inverse v. *)
op has_order (n q b v : int) : bool = power_mod n b q = 1 /\ (b - 1) * v %% n = 1.

lemma powers_of_one d b e k : 0 <= k => b ^ e %% d = 1 %% d => b ^ (e * k) %% d = 1 %% d.
proof. by move=> positive one; rewrite exprM -power_of_residue // one power_of_residue // expr1z. qed.

(* By Fermat, b^(d - 1) is 1 too. If q did not divide d - 1, b itself would be 1. *)
lemma order_divides b v n q d : prime q => has_order n q b v => prime d => d %| n => q %| (d - 1).
proof.
  move=> prime_q [power inverse] prime_d factor.
  have two_q := gt1_prime q prime_q; have two_d := gt1_prime d prime_d.
  have one : 1 %% d = 1 by rewrite pmod_small.
  have order : b ^ q %% d = 1 %% d by move: power; rewrite /power_mod -(modz_dvd (b ^ q) n d) // => ->.
  have fermat : b ^ (d - 1) %% d = 1 %% d.
  + rewrite -eqz_mod_dvd Fermat_little // dvdzE; apply/negP => zero.
    by move: order; rewrite -power_of_residue 1:/# zero expr0z one (_ : q <> 0) 1:/#.
  rewrite dvdzE; case: ((d - 1) %% q = 0) => // /(modinv_prime q prime_q) [u].
  rewrite -modzMmr; have := modz_ge0 u q _; first smt().
  move: (u %% q) => w positive unit; pose k := (d - 1) * w %/ q.
  have positive_k : 0 <= k by rewrite divz_ge0 1:/# IntOrder.mulr_ge0 /#.
  have positive_q : 0 <= q by apply/ltzW/gt0_prime.
  have := powers_of_one d b (d - 1) w positive fermat.
  rewrite (divz_eq ((d - 1) * w) q) unit -/k (exprS _ _ (IntOrder.mulr_ge0 _ _ positive_k positive_q)) (mulzC k) -modzMmr.
  rewrite powers_of_one // modzMmr /= -eqz_mod_dvd; apply/negP => /(dvdz_mulr _ _ v).
  by rewrite dvdzE -(modz_dvd _ n d) // inverse one.
qed.

(* So every prime factor of n is more than q, and n is prime if it is less than q^2. *)
lemma pocklington q b v n : prime q => 1 < n < q * q => has_order n q b v => prime n.
proof.
  move=> prime_q small order; apply (no_small_factor q) => // [|d prime_d factor]; first exact gt0_prime.
  have := order_divides b v n q d prime_q order prime_d factor.
  by have := dvdn_le q (d - 1); have := gt1_prime d prime_d; smt().
qed.

(* --- The certificate. --- *)
lemma count_from i n : 0 < n => iota_ i n = i :: iota_ (i + 1) (n - 1).
proof. by move=> positive; rewrite -iotaS /#. qed.

theory Certificate.

(* Rules for computing. They hold only in this theory. *)
hint simplify power_mod_zero, power_mod_halve, iota0, count_from.

(* No one prime factor of n - 1 is large enough here, so two work together. *)
lemma prime_62_bits : prime 4024685905107147541.
proof.
  have prime_q : prime 221101 by apply (trial_division 471); cbv.
  have prime_r : prime 37003 by apply (trial_division 193); cbv.
  apply (no_small_factor (221101 * 37003)) => // d prime_d factor.
  have /dvdzP [k multiple] := order_divides 2149990177795890953 1467464467400074184 _ _ d prime_q _ prime_d factor.
  + by cbv has_order.
  have := order_divides 1883632063024075130 1096848965921730071 _ _ d prime_r _ prime_d factor.
  + by cbv has_order.
  rewrite multiple => /Euclide /(_ prime_r); rewrite (dvdzE _ 221101) /= dvdzP.
  by have := gt1_prime d prime_d; smt().
qed.

lemma prime_100_bits : prime 897064739519922787230182993783.
proof.
  apply (pocklington _ 126414936993793177392508618240 779171088784275230984760184720 _ prime_62_bits); by cbv has_order.
qed.

lemma prime_130_bits : prime 1361129467683753853853498429727072845819.
proof.
  apply (pocklington _ 1319879086664424325515259710359424050403
    15340630709746432533628977078564628162 _ prime_100_bits); by cbv has_order.
qed.

end Certificate.
