Minimize
 obj: x + u
Subject To
 c: x + 2 u <= 1
 d: 2 x + 3 u >= 4
End
