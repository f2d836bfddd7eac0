// A disc or a ball in its cavity. Unless they are joined, each has a surface of its own, which is meshed apart.
SetFactory("OpenCASCADE");
DefineConstant[dimension = 2, joined = 0];
Mesh.MeshSizeMax = 0.3;
If (dimension == 2)
    Rectangle(1) = {-1, -1, 0, 2, 2};
    Disk(2) = {0, 0, 0, 0.5};
    BooleanDifference(3) = {Surface{1}; Delete;}{Surface{2}; Delete;};
    Disk(4) = {0, 0, 0, 0.5};
    If (!joined)
        Rotate {{0, 0, 1}, {0, 0, 0}, 0.2} {Surface{4};}
    EndIf
Else
    Box(1) = {-1, -1, -1, 2, 2, 2};
    Sphere(2) = {0, 0, 0, 0.5};
    BooleanDifference(3) = {Volume{1}; Delete;}{Volume{2}; Delete;};
    Sphere(4) = {0, 0, 0, 0.5};
    If (!joined)
        Rotate {{1, 1, 0}, {0, 0, 0}, 0.2} {Volume{4};}
    EndIf
EndIf
If (joined)
    Coherence;
EndIf
