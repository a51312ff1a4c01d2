(* The models that jasmin2ec extracts from reference.jazz and vector.jazz compute Gimli, for every state.
   They take the state as an array, and do not touch memory. *)
require import AllCore IntDiv List.
from Jasmin require import JModel_x86.
require import BArray48 GimliSpec GimliEquivalence.

op words (s : BArray48.t) : state = map (fun i => get32 s i) (iotared 0 12).

lemma box_ok (x0 y0 z0 : W32.t) :
  hoare [Reference.sp_box : x = x0 /\ y = y0 /\ z = z0 ==> res = sp_box x0 y0 z0].
proof. by rewrite /sp_box; have := one_box x0 y0 z0; rewrite /box => same; conseq same. qed.

lemma reference_if_it_ends (s : GimliSpec.state) :
  hoare [Reference.gimli_reference : words state = s ==> words res = gimli s].
proof.
  (* The rounds still to come will turn the state into the result. *)
  proc; while (0 <= round /\ foldr one_round (words state) (iota_ 1 round) = gimli s); last first.
  + wp; skip => &m <-; split=> [|round state over [? <-]]; first by rewrite /gimli.
    by rewrite iota0 1:/#.
  exlim state, round => before r.
  conseq (_ : state = before /\ round = r ==> round = r - 1 /\ words state = one_round r (words before)) => //.
  + move=> &m [# <- <- _ <- more] round state [-> ->].
    by rewrite {4}(_ : r = r - 1 + 1) // iotaSr 1:/# -cats1 foldr_cat /= /#.
  seq 2 : (round = r /\ words state = non_linear (words before)).
  + unroll for ^while; do 4! (wp; ecall (box_ok x y z)).
    by wp; skip => &m [-> ->] /=; rewrite /non_linear /words /=.
  inline *; wp; skip => &m [-> boxed]; rewrite /one_round -boxed /linear /words /=.
  by case: (r %% 4 = 0) => [->|_] //=; case: (r %% 4 = 2).
qed.

lemma gimli_reference_correct (s : GimliSpec.state) :
  phoare [Reference.gimli_reference : words state = s ==> words res = gimli s] = 1%r.
proof.
  have ends : islossless Reference.gimli_reference.
  + proc; while true round; last by auto => /#.
    by move=> n; wp; conseq (_ : true ==> true) => [/#|]; unroll for ^while; islossless.
  by conseq ends (reference_if_it_ends s).
qed.

lemma gimli_vector_correct (s : GimliSpec.state) :
  phoare [Vector.gimli_vector : words state = s ==> words res = gimli s] = 1%r.
proof.
  have hop : equiv [Vector.gimli_vector ~ Reference.gimli_reference : ={state} ==> ={res}].
  + by symmetry; conseq vector_is_reference.
  by conseq hop (gimli_reference_correct s) => // &1 <-; exists state{1}.
qed.
