(* Every exported Poly1305 function is constant-time: two runs take the same branches and use
   the same addresses. A leakage model returns the list of those as its first result.
   Only the addresses and the length are public. Memory, with the key and the message, may differ. *)
require import AllCore.
require Poly1305_scalar_ct Poly1305_avx2_ct Poly1305_ct Tags_equal_ct.

equiv poly1305_scalar_constant_time :
  Poly1305_scalar_ct.M.poly1305_scalar ~ Poly1305_scalar_ct.M.poly1305_scalar :
  ={out, in_0, inlen, key} ==> ={res}.
proof. proc; inline *; simplify; sim. qed.

equiv poly1305_avx2_constant_time :
  Poly1305_avx2_ct.M.poly1305_avx2 ~ Poly1305_avx2_ct.M.poly1305_avx2 :
  ={out, in_0, inlen, key} ==> ={res}.
proof. proc; inline *; simplify; sim. qed.

equiv poly1305_constant_time :
  Poly1305_ct.M.poly1305 ~ Poly1305_ct.M.poly1305 :
  ={out, in_0, inlen, key} ==> ={res}.
proof. proc; inline *; simplify; sim. qed.

equiv poly1305_verify_constant_time :
  Poly1305_ct.M.poly1305_verify ~ Poly1305_ct.M.poly1305_verify :
  ={tag, in_0, inlen, key} ==> res{1}.`1 = res{2}.`1.
proof. proc; inline *; simplify; sim. qed.

equiv tags_equal_constant_time :
  Tags_equal_ct.M.tags_equal ~ Tags_equal_ct.M.tags_equal :
  ={a, b} ==> res{1}.`1 = res{2}.`1.
proof. proc; inline *; simplify; sim. qed.
