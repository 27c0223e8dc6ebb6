/* The positions whose elements one tile stores. */
typedef struct {
    Index first[3], length[3];
} Tile;

FN Tile tile_at(PARAMETERS, Index number) {
    Index line = number / tiles2, plane = line / tiles1;
    Index z = plane * owned0, y = (line - plane * tiles1) * owned1;
    Index x = (number - line * tiles2) * owned2;
    Tile tile = {
        {origin0 + z, origin1 + y, origin2 + x},
        {LEAST(period0 - z, owned0), LEAST(period1 - y, owned1), LEAST(period2 - x, owned2)}};
    return tile;
}

FN Index on_mesh(Index position, Index period) {
    Index rest = position % period;
    return rest < 0 ? rest + period : rest;
}

/* The same for a position on the mesh, and a distance of less than the period. */
FN Index moved_by(Index position, int distance, Index period) {
    Index moved = position + distance;
    if (distance < 0)
        return moved < 0 ? moved + period : moved;
    return distance > 0 && moved >= period ? moved - period : moved;
}
