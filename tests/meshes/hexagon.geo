// A regular hexagon whose opposite sides match. They are named by the compass.
DefineConstant[side = 1, n = 3, radius = 0]; // faces along a side, and a pore in the middle
For i In {0:5}
  Point(i + 1) = {side * Cos(i * Pi / 3), side * Sin(i * Pi / 3), 0};
EndFor
For i In {1:6}
  Line(i) = {i, i % 6 + 1};
EndFor
Transfinite Curve{1:6} = n + 1;
Curve Loop(1) = {1:6};
If (radius > 0)
  Point(10) = {0, 0, 0};
  For i In {0:3}
    Point(11 + i) = {radius * Cos(i * Pi / 2), radius * Sin(i * Pi / 2), 0, side / n / 2};
  EndFor
  For i In {0:3}
    Circle(11 + i) = {11 + i, 10, 11 + (i + 1) % 4};
  EndFor
  Curve Loop(2) = {11:14}; Plane Surface(1) = {1, 2};
Else
  Plane Surface(1) = {1};
EndIf
Physical Curve("ne") = {1}; Physical Curve("n") = {2}; Physical Curve("nw") = {3};
Physical Curve("sw") = {4}; Physical Curve("s") = {5}; Physical Curve("se") = {6};
Physical Surface("domain") = {1};
