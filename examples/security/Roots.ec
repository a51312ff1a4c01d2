(* Modulo a prime, a polynomial of degree n that is not zero has at most n roots. *)
require import AllCore IntDiv List.

(* A polynomial is the list of its coefficients, with the constant one first. *)
op value (cs : int list) (x : int) : int =
  with cs = [] => 0
  with cs = c :: rest => c + x * value rest x.

op vanishes (q : int) (cs : int list) : bool = all (fun c => q %| c) cs.

(* The quotient of `c :: cs` by x - a, whatever c is. *)
op quotient (cs : int list) (a : int) : int list =
  with cs = [] => []
  with cs = c :: rest => value cs a :: quotient rest a.

lemma size_quotient cs a : size (quotient cs a) = size cs.
proof. by elim: cs => //= cs ->. qed.

lemma factor_out c cs a x : value (c :: cs) x - value (c :: cs) a = (x - a) * value (quotient cs a) x.
proof. by elim: cs c => //= d cs ih c; have /= next := ih d; ring next. qed.

lemma vanishes_with_quotient q c cs a :
  q %| value (c :: cs) a => vanishes q (quotient cs a) => vanishes q (c :: cs).
proof.
  have constant : forall c v, q %| (c + a * v) => q %| v => q %| c.
  + by move=> d v sum /(dvdz_mull q a) /(dvdzB _ _ _ sum); rewrite addzK.
  rewrite /vanishes; elim: cs c => //= d cs ih c root [next rest].
  by rewrite (constant c _ root next) /=; exact (ih d).
qed.

(* Divide by x - a for one root a. The other roots are roots of the quotient, since q is prime. *)
lemma few_roots q (roots cs : int list) : prime q => !vanishes q cs => uniq roots =>
  (forall x, x \in roots => 0 <= x < q /\ q %| value cs x) => size roots < size cs.
proof.
  move=> is_prime; elim: roots cs => [|a roots ih] [|c cs]; 1..3: by rewrite /vanishes /=; smt(size_ge0).
  move=> not_zero [fresh distinct] are_roots; have [range_a root_a] := are_roots a _; first done.
  suff : size roots < size (quotient cs a) by rewrite size_quotient /#.
  apply ih => // [|x listed]; first by have := vanishes_with_quotient q c cs a root_a; smt().
  have [range_x root_x] := are_roots x _; first by rewrite /= listed.
  have := dvdzB _ _ _ root_x root_a; rewrite factor_out => /Euclide /(_ is_prime).
  by rewrite eqz_mod_dvd !pmod_small // /#.
qed.

(* --- The difference of two polynomials. --- *)
op minus (cs ds : int list) : int list =
  with cs = [] => map Int.([-]) ds
  with cs = c :: rest => (c - head 0 ds) :: minus rest (behead ds).

lemma value_minus cs ds x : value (minus cs ds) x = value cs x - value ds x.
proof.
  elim: cs ds => [|c cs ih] /=; first by elim=> //= d ds ->; ring.
  by case=> [|d ds] /=; rewrite ih //=; ring.
qed.

lemma size_minus cs ds : size (minus cs ds) = max (size cs) (size ds).
proof.
  elim: cs ds => [ds|c cs ih [|d ds]] /=; rewrite ?size_map ?ih; smt(size_ge0).
qed.

(* Coefficients that are not zero tell polynomials of different lengths apart too. *)
lemma same_coefficients q cs ds : all (fun c => 0 < c < q) cs => all (fun c => 0 < c < q) ds =>
  vanishes q (minus cs ds) => cs = ds.
proof.
  rewrite /vanishes; elim: cs ds => [|c cs ih] [|d ds] //=.
  + by move=> [range_d _]; have := dvdzN q (-d); have := dvdn_le q d; smt().
  + by move=> [range_c _]; have := dvdn_le q c; smt().
  move=> [range_c rest_c] [range_d rest_d] []; rewrite eqz_mod_dvd !pmod_small 1,2:/#.
  by move=> -> /(ih ds rest_c rest_d).
qed.
