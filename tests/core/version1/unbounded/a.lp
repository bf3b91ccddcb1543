Maximize
 obj: x + y
Subject To
 c: x - y <= 1
 d: y - 2 x <= 1
End
