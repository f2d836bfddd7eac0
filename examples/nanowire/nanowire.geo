// The hexagonal section of a nanowire, in nanometres. Its width is between opposite sides.
DefineConstant[width = 40];
r = width / Sqrt(3);
For i In {1:6}
  Point(i) = {r * Cos(i * Pi / 3), r * Sin(i * Pi / 3), 0, width / 16};
EndFor
For i In {1:6}
  Line(i) = {i, i % 6 + 1};
EndFor
Curve Loop(1) = {1:6};
Plane Surface(1) = {1};

Physical Curve("surface") = {1:6};
Physical Surface("silicon") = {1};
