(* A check on ChaCha20Spec.ec: it computes the example of RFC 8439 section 2.4.2. *)
require import AllCore IntDiv List.
from Jasmin require import JUtils JWord.
require import ChaCha20Spec Numerals.

(* --- More rules for `cbv`, which unfold an operator only when its arguments are known. --- *)
lemma word_of_numerals bs i : word_of bs i = W32.of_int
  (foldr (fun j rest => W8.to_uint (nth W8.zero bs (4 * i + j)) + 256 * rest) 0 [0; 1; 2; 3]).
proof.
  have byte : forall j, 0 <= j < 4 => nth W8.zero bs (4 * i + j) = word_of bs i \bits8 j.
  + by move=> j inside; rewrite /word_of W4u8.pack4bE // W4u8.Pack.initiE.
  cbv foldr; rewrite (byte 1) // (byte 2) // (byte 3) //; have /= -> := byte 0 _ => //; move: (word_of bs i) => w.
  rewrite !W4u8.bits8_div // !W8.of_uintK; apply W32.to_uintRL => /=.
  have /= := W32.to_uint_cmp w.
  by rewrite (divz_mul _ 65536 256) // (divz_mul _ 256 256) // /#.
qed.

lemma half_round_numerals m n a b c d :
  half_round m n (W32.of_int a, b, c, d) =
  let a = W32.of_int a + b in let d = (d `^` a) `|<<<|` m in
  let c = c + d in (a, (b `^` c) `|<<<|` n, c, d).
proof. by rewrite /half_round. qed.

lemma inner_block_numerals s : inner_block s =
  let s = quarter 3 7 11 15 (quarter 2 6 10 14 (quarter 1 5 9 13 (quarter 0 4 8 12 s))) in
  quarter 3 4 9 14 (quarter 2 7 8 13 (quarter 1 6 11 12 (quarter 0 5 10 15 s))).
proof. by rewrite /inner_block. qed.

lemma serialize_numerals a rest : serialize (W32.of_int a :: rest) =
  map (fun i => word (W32.of_int a :: rest) (i %/ 4) \bits8 (i %% 4)) (iotared 0 64).
proof. by rewrite /serialize iotaredE. qed.

hint simplify word_of_numerals, half_round_numerals, inner_block_numerals, serialize_numerals.

(* --- The example: its two blocks of key stream, and then the ciphertext. --- *)
op key : bytes = map W8.of_int (iotared 0 32).
op nonce : bytes = map W8.of_int [0; 0; 0; 0; 0; 0; 0; 74; 0; 0; 0; 0].

lemma first_block : chacha20_block key W32.one nonce = map W8.of_int
  [34; 79; 81; 243; 64; 27; 217; 225; 47; 222; 39; 111; 184; 99; 29; 237; 140; 19; 31; 130; 61; 44; 6; 226;
   126; 79; 202; 236; 158; 243; 207; 120; 138; 59; 10; 163; 114; 96; 10; 146; 181; 121; 116; 205; 237; 43;
   147; 52; 121; 76; 186; 64; 198; 62; 52; 205; 234; 33; 44; 76; 240; 125; 65; 183].
proof. by rewrite /chacha20_block /first_state /last_state; cbv key nonce foldr quarter quarter_round. qed.

lemma second_block : chacha20_block key (W32.of_int 2) nonce = map W8.of_int
  [105; 166; 116; 159; 63; 99; 15; 65; 34; 202; 254; 40; 236; 77; 196; 126; 38; 212; 52; 109; 112; 185; 140;
   115; 243; 233; 197; 58; 196; 12; 89; 69; 57; 139; 110; 218; 26; 131; 44; 137; 193; 103; 234; 205; 144;
   29; 126; 43; 243; 99; 116; 3; 115; 32; 26; 161; 136; 251; 188; 232; 57; 145; 196; 237].
proof. by rewrite /chacha20_block /first_state /last_state; cbv key nonce foldr quarter quarter_round. qed.

hint simplify first_block, second_block.

lemma rfc_example :
  chacha20 key W32.one nonce
    (map W8.of_int
      [76; 97; 100; 105; 101; 115; 32; 97; 110; 100; 32; 71; 101; 110; 116; 108; 101; 109; 101; 110; 32;
       111; 102; 32; 116; 104; 101; 32; 99; 108; 97; 115; 115; 32; 111; 102; 32; 39; 57; 57; 58; 32; 73;
       102; 32; 73; 32; 99; 111; 117; 108; 100; 32; 111; 102; 102; 101; 114; 32; 121; 111; 117; 32; 111;
       110; 108; 121; 32; 111; 110; 101; 32; 116; 105; 112; 32; 102; 111; 114; 32; 116; 104; 101; 32; 102;
       117; 116; 117; 114; 101; 44; 32; 115; 117; 110; 115; 99; 114; 101; 101; 110; 32; 119; 111; 117; 108;
       100; 32; 98; 101; 32; 105; 116; 46])
  = map W8.of_int
      [110; 46; 53; 154; 37; 104; 249; 128; 65; 186; 7; 40; 221; 13; 105; 129; 233; 126; 122; 236; 29; 67;
       96; 194; 10; 39; 175; 204; 253; 159; 174; 11; 249; 27; 101; 197; 82; 71; 51; 171; 143; 89; 61; 171;
       205; 98; 179; 87; 22; 57; 214; 36; 230; 81; 82; 171; 143; 83; 12; 53; 159; 8; 97; 216; 7; 202; 13;
       191; 80; 13; 106; 97; 86; 163; 142; 8; 138; 34; 182; 94; 82; 188; 81; 77; 22; 204; 248; 6; 129; 140;
       233; 26; 183; 121; 55; 54; 90; 249; 11; 191; 116; 163; 91; 230; 180; 11; 142; 237; 242; 120; 94; 66;
       135; 77].
proof. by rewrite /chacha20 /key_stream /mkseq -iotaredE; cbv. qed.
