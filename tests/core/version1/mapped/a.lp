Maximize
 obj: 3 x + 2 y - 4 z
Subject To
 c: x + 2 y <= 10
 d: z = 0 -> x <= 0
Bounds
 x <= 6
Generals
 y
Binaries
 z
End
