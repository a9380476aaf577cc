package dev.kiln.kernel.eval;

import dev.kiln.kernel.cell.Code;
import dev.kiln.kernel.definitions.Variable;
import dev.kiln.kernel.source.GeneratedSource;
import dev.kiln.kernel.source.Unit;
import java.util.List;

/**
 * A cell's Java, compiled and not run.
 *
 * @param sources the compilation units that it became, with the imports that each needs
 * @param variables what each of its declarations declares, in order
 * @param hasValue whether its last unit gives the cell's value
 */
public record CheckedCode(
    Code code,
    List<Unit> units,
    List<GeneratedSource> sources,
    List<Variable> variables,
    boolean hasValue) {}
