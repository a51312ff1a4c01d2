(* Every exported ChaCha20 function is constant-time: two runs take the same branches and use
   the same addresses. A leakage model returns the list of those as its first result.
   Only the addresses and the length are public. Memory and the counter may differ. *)
require import AllCore.
require Chacha20_reference_ct Chacha20_scalar_ct Chacha20_avx2_ct Chacha20_xor_ct.

equiv chacha20_reference_constant_time :
  Chacha20_reference_ct.M.chacha20_reference ~ Chacha20_reference_ct.M.chacha20_reference :
  ={out, in_0, len, key, nonce} ==> ={res}.
proof. proc; inline *; simplify; sim. qed.

equiv chacha20_scalar_constant_time :
  Chacha20_scalar_ct.M.chacha20_scalar ~ Chacha20_scalar_ct.M.chacha20_scalar :
  ={out, in_0, len, key, nonce} ==> ={res}.
proof. proc; inline *; simplify; sim. qed.

equiv chacha20_avx2_constant_time :
  Chacha20_avx2_ct.M.chacha20_avx2 ~ Chacha20_avx2_ct.M.chacha20_avx2 :
  ={out, in_0, len, key, nonce} ==> ={res}.
proof. proc; inline *; simplify; sim. qed.

equiv chacha20_xor_constant_time :
  Chacha20_xor_ct.M.chacha20_xor ~ Chacha20_xor_ct.M.chacha20_xor :
  ={out, in_0, len, key, nonce} ==> ={res}.
proof. proc; inline *; simplify; sim. qed.
