(* Every exported Gimli function is constant-time: two runs take the same branches and use
   the same addresses. A leakage model returns the list of those as its first result.
   Nothing is public: the two states may differ. *)
require import AllCore.
require Gimli_reference_ct Gimli_vector_ct.

equiv gimli_reference_constant_time :
  Gimli_reference_ct.M.gimli_reference ~ Gimli_reference_ct.M.gimli_reference :
  true ==> res{1}.`1 = res{2}.`1.
proof. proc; inline *; simplify; sim. qed.

equiv gimli_vector_constant_time :
  Gimli_vector_ct.M.gimli_vector ~ Gimli_vector_ct.M.gimli_vector :
  true ==> res{1}.`1 = res{2}.`1.
proof. proc; inline *; simplify; sim. qed.
