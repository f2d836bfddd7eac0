// Half a finger of a GaN HEMT on SiC, in um. The fingers lie 50 um apart, and y is up.
SetFactory("OpenCASCADE");
DefineConstant[h = 0.003, growth = 0.15]; // the cells' size at the hot spot, and its rise with the distance

Rectangle(1) = {0, -101.5, 0, 25, 100};   // substrate
Rectangle(2) = {0, -1.5, 0, 25, 1.5};     // buffer
Rectangle(3) = {0, -0.01, 0, 0.05, 0.01}; // half of the hot spot, which is 100 x 10 nm
Rectangle(4) = {1, 0, 0, 24, 0.3};        // contact
BooleanFragments{Surface{1:4}; Delete;}{}

e = 1e-4;
substrate() = Surface In BoundingBox{-e, -102, -e, 26, -1.5 + e, e};
hot_spot() = Surface In BoundingBox{-e, -0.01 - e, -e, 0.05 + e, e, e};
contact() = Surface In BoundingBox{1 - e, -e, -e, 26, 1, e};
buffer() = Surface{:};
buffer() -= {substrate(), hot_spot(), contact()};
Physical Surface("substrate") = {substrate()};
Physical Surface("buffer") = {buffer()};
Physical Surface("hot_spot") = {hot_spot()};
Physical Surface("contact") = {contact()};
Physical Curve("sink") = Curve In BoundingBox{-e, -102, -e, 26, -101.5 + e, e};
Physical Curve("symmetry") = {Curve In BoundingBox{-e, -102, -e, e, 1, e},
                              Curve In BoundingBox{25 - e, -102, -e, 25 + e, 1, e}};

Field[1] = MathEval;
Field[1].F = Sprintf("%g + %g * Sqrt(x^2 + y^2)", h, growth);
Background Field = 1;
Mesh.MeshSizeExtendFromBoundary = 0;
