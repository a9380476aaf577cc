package dev.kiln.kernel.definitions;

import dev.kiln.kernel.cell.Code;
import org.jspecify.annotations.Nullable;

/**
 * One statement of a compiled cell, or the initializer of one of its variables.
 *
 * @param method the name of the static method that runs it
 * @param variable the name that it declares, or null
 * @param hasValue whether the method returns the cell's value
 */
public record CellStep(Code code, String method, @Nullable String variable, boolean hasValue) {}
