(* A check on AeadSpec.ec: it computes the example of RFC 8439 section 2.8.2. *)
require import AllCore IntDiv List.
from Jasmin require import JUtils JWord.
require import ChaCha20Spec Poly1305Spec AeadSpec Numerals ChaCha20Example.

op secret : bytes = map W8.of_int (iotared 128 32).
op iv : bytes = map W8.of_int [7; 0; 0; 0; 64; 65; 66; 67; 68; 69; 70; 71].
op header : bytes = map W8.of_int [80; 81; 82; 83; 192; 193; 194; 195; 196; 197; 198; 199].

op plaintext : bytes = map W8.of_int
  [76; 97; 100; 105; 101; 115; 32; 97; 110; 100; 32; 71; 101; 110; 116; 108; 101; 109; 101; 110; 32; 111;
   102; 32; 116; 104; 101; 32; 99; 108; 97; 115; 115; 32; 111; 102; 32; 39; 57; 57; 58; 32; 73; 102; 32; 73;
   32; 99; 111; 117; 108; 100; 32; 111; 102; 102; 101; 114; 32; 121; 111; 117; 32; 111; 110; 108; 121; 32;
   111; 110; 101; 32; 116; 105; 112; 32; 102; 111; 114; 32; 116; 104; 101; 32; 102; 117; 116; 117; 114; 101;
   44; 32; 115; 117; 110; 115; 99; 114; 101; 101; 110; 32; 119; 111; 117; 108; 100; 32; 98; 101; 32; 105;
   116; 46].

op ciphertext : bytes = map W8.of_int
  [211; 26; 141; 52; 100; 142; 96; 219; 123; 134; 175; 188; 83; 239; 126; 194; 164; 173; 237; 81; 41; 110;
   8; 254; 169; 226; 181; 167; 54; 238; 98; 214; 61; 190; 164; 94; 140; 169; 103; 18; 130; 250; 251; 105;
   218; 146; 114; 139; 26; 113; 222; 10; 158; 6; 11; 41; 5; 214; 165; 182; 126; 205; 59; 54; 146; 221; 189;
   127; 45; 119; 139; 140; 152; 3; 174; 227; 40; 9; 27; 88; 250; 179; 36; 228; 250; 214; 117; 148; 85; 133;
   128; 139; 72; 49; 215; 188; 63; 244; 222; 240; 142; 75; 122; 157; 229; 118; 210; 101; 134; 206; 198; 75;
   97; 22].

op expected_tag : bytes = map W8.of_int [26; 225; 11; 89; 79; 9; 226; 106; 126; 144; 46; 203; 208; 96; 6; 145].

(* --- Three blocks of key stream. --- *)
lemma block_0 : chacha20_block secret (W32.of_int 0) iv = map W8.of_int
  [123; 172; 43; 37; 45; 180; 71; 175; 9; 182; 122; 85; 164; 233; 85; 132; 10; 225; 214; 115; 16; 117; 217;
   235; 42; 147; 117; 120; 62; 213; 83; 255; 162; 126; 204; 222; 173; 219; 77; 180; 209; 23; 156; 228; 201;
   11; 67; 216; 188; 183; 148; 140; 75; 75; 125; 139; 125; 246; 39; 57; 50; 164; 105; 22].
proof. by rewrite /chacha20_block /first_state /last_state; cbv secret iv foldr quarter quarter_round. qed.

lemma block_1 : chacha20_block secret (W32.of_int 1) iv = map W8.of_int
  [159; 123; 233; 93; 1; 253; 64; 186; 21; 226; 143; 251; 54; 129; 10; 174; 193; 192; 136; 63; 9; 1; 110;
   222; 221; 138; 208; 135; 85; 130; 3; 165; 78; 158; 203; 56; 172; 142; 94; 43; 184; 218; 178; 15; 250;
   219; 82; 232; 117; 4; 178; 110; 190; 105; 109; 79; 96; 164; 133; 207; 17; 184; 27; 89].
proof. by rewrite /chacha20_block /first_state /last_state; cbv secret iv foldr quarter quarter_round. qed.

lemma block_2 : chacha20_block secret (W32.of_int 2) iv = map W8.of_int
  [252; 177; 196; 95; 66; 25; 238; 172; 236; 106; 222; 195; 78; 102; 105; 120; 142; 219; 65; 196; 156; 163;
   1; 225; 39; 224; 172; 171; 59; 68; 185; 207; 92; 134; 187; 149; 224; 107; 13; 242; 144; 26; 182; 69; 228;
   171; 230; 34; 21; 56; 12; 3; 206; 53; 108; 215; 166; 118; 99; 251; 221; 239; 255; 100].
proof. by rewrite /chacha20_block /first_state /last_state; cbv secret iv foldr quarter quarter_round. qed.

hint simplify block_0, block_1, block_2.

lemma encrypts : chacha20 secret W32.one iv plaintext = ciphertext.
proof. by rewrite /chacha20 /key_stream /mkseq -iotaredE /plaintext /ciphertext; cbv. qed.

lemma authenticates : authenticate secret iv header ciphertext = expected_tag.
proof.
  rewrite /authenticate /one_time_key block_0 /poly1305 /=.
  have -> : clamp 175904179497895233184445925521456082043 = 5762996012667200637075057182979632251.
  + rewrite /clamp (_ : _ `&` _ = W128.of_int 5762996012667200637075057182979632251) //.
    by apply W128.all_eq_eq; rewrite /all_eq /= !W128.of_intwE /int_bit /=.
  rewrite /mac_data /padded /length_of /header /ciphertext /expected_tag -!mkseq_nseq /mkseq -iotaredE; cbv.
  by rewrite /absorb /mkseq -iotaredE /block /step p_value /tag; cbv.
qed.

lemma rfc_example : seal secret iv header plaintext = ciphertext ++ expected_tag.
proof. by rewrite /seal /= encrypts authenticates. qed.
