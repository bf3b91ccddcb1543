Maximize
 obj: 3 x + 2 y
Subject To
 c: x + 2 y <= 10
 d: 3 x + y <= 12
End
