Minimize
 obj: t
Subject To
 e: t + 6 x + 4 y - 8 z = 1
 c: 2 x + 4 y + s = 20
 d: x - 50 z <= 0
 f: 3 y <= 16
 g: x + 3 y <= 15.1
Bounds
 x <= 6
 t free
Generals
 y
Binaries
 z
End
