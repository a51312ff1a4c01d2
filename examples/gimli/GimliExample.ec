(* A check on GimliSpec.ec: it computes the designers' test vector, which starts from i^3 + 0x9e3779b9 i. *)
require import AllCore IntDiv List.
from Jasmin require import JUtils JWord.
require import GimliSpec Numerals.

(* Two more rules for `cbv`, which unfold these operators only when their arguments are known. *)
lemma sp_box_numerals a y z : sp_box (W32.of_int a) y z =
  let (x, y) = (W32.of_int a `|<<<|` 24, y `|<<<|` 9) in
  (z `^` y `^` ((x `&` y) `<<<` 3), y `^` x `^` ((x `|` z) `<<<` 1), x `^` (z `<<<` 1) `^` ((y `&` z) `<<<` 2)).
proof. by rewrite /sp_box. qed.

lemma one_round_numerals r a rest :
  one_round r (W32.of_int a :: rest) = linear r (non_linear (W32.of_int a :: rest)).
proof. by rewrite /one_round. qed.

hint simplify sp_box_numerals, one_round_numerals.

lemma designers_example :
  gimli (map (fun i => W32.of_int (i * i * i + 2654435769 * i)) (iotared 0 12))
  = map W32.of_int [3121727578; 2444939545; 940370048; 3528207464; 1053753322; 662344220;
                    1332977853; 3663371480; 2226549744; 887435255; 2653679433; 4095457494].
proof. by rewrite /gimli -iotaredE; cbv linear non_linear. qed.
