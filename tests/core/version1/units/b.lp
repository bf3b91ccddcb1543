Maximize
 obj: 3 p + 3 r + 20 q
Subject To
 c: p + r + 20 q <= 10
 d: 3 p + 3 r + 10 q <= 12
End
