// Half a fin with its oxides, gate and contacts, in nm. x is along the channel, and z is up.
SetFactory("OpenCASCADE");
DefineConstant[h = 8]; // the cells' size

Box(1) = {-40, 0, -100, 80, 15, 60}; // substrate
Box(2) = {-40, 0, -40, 80, 4, 80};   // fin, of which the lower half is buried
Box(3) = {-40, 4, -40, 80, 11, 40};  // trench oxide
Box(4) = {-10, 4, 0, 20, 2, 40};     // gate oxide
Box(5) = {-10, 6, 0, 20, 9, 60};     // gate
Box(6) = {-40, 0, 40, 15, 4, 20};    // source contact
Box(7) = {25, 0, 40, 15, 4, 20};     // drain contact
Box(8) = {5, 0, 0, 10, 4, 40};       // hot spot
BooleanFragments{Volume{1:8}; Delete;}{}

e = 1e-3;
trench() = Volume In BoundingBox{-41, 4 - e, -40 - e, 41, 16, e};
gate_oxide() = Volume In BoundingBox{-10 - e, 4 - e, -e, 10 + e, 6 + e, 40 + e};
gate() = Volume In BoundingBox{-10 - e, 6 - e, -e, 10 + e, 16, 61};
contacts() = Volume In BoundingBox{-41, -e, 40 - e, 41, 4 + e, 61};
hot_spot() = Volume In BoundingBox{5 - e, -e, -e, 15 + e, 4 + e, 40 + e};
body() = Volume{:};
body() -= {trench(), gate_oxide(), gate(), contacts(), hot_spot()};
Physical Volume("body") = {body()};
Physical Volume("hot_spot") = {hot_spot()};
Physical Volume("trench") = {trench()};
Physical Volume("gate_oxide") = {gate_oxide()};
Physical Volume("gate") = {gate()};
Physical Volume("contacts") = {contacts()};

Physical Surface("base") = Surface In BoundingBox{-41, -1, -101, 41, 16, -99};
Physical Surface("gate_top") = Surface In BoundingBox{-11, 5, 59, 11, 16, 61};
Physical Surface("source_top") = Surface In BoundingBox{-41, -1, 59, -24, 5, 61};
Physical Surface("drain_top") = Surface In BoundingBox{24, -1, 59, 41, 5, 61};
Physical Surface("symmetry") = {Surface In BoundingBox{-41, -e, -101, 41, e, 61},
                                Surface In BoundingBox{-41, 15 - e, -101, 41, 15 + e, 61}};
Mesh.MeshSizeMax = h;
