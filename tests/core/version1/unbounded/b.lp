Maximize
 obj: x
Subject To
 c: y <= 4
 d: x + y >= 7
End
