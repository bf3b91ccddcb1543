Minimize
 obj: p
Subject To
 c: 2 p = 1
Generals
 p
End
