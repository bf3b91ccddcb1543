Maximize
 obj: x + y
Subject To
 c: x + y <= 3
Bounds
 x <= 3
 y <= 3
SOS
 s: S1 :: x:1 y:2
End
