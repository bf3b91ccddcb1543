Maximize
 obj: x + y
Subject To
 c: x - 3 z <= 0
 d: y + 3 z <= 3
Bounds
 x <= 3
 y <= 3
Binaries
 z
End
