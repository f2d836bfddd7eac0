// A polygon of radius 1, as a section or, with a length, as a rod of prisms along z.
DefineConstant[sides = 24, length = 0, layers = 1, h = 0.35];
For i In {1:sides}
  Point(i) = {Cos(2 * Pi * i / sides + 0.1), Sin(2 * Pi * i / sides + 0.1), 0, h};
EndFor
For i In {1:sides}
  Line(i) = {i, i % sides + 1};
EndFor
Curve Loop(1) = {1:sides}; Plane Surface(1) = {1};
If (length > 0)
  rod[] = Extrude{0, 0, length}{Surface{1}; Layers{layers}; Recombine;};
  Physical Surface("zmin") = {1}; Physical Surface("zmax") = {rod[0]};
  Physical Volume("domain") = {rod[1]};
Else
  Physical Curve("rim") = {1}; // one side of it
  Physical Surface("domain") = {1};
EndIf
