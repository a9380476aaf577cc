package dev.kiln.kernel.imports;

import java.util.List;
import java.util.Set;
import java.util.function.Function;

/**
 * What a notebook has declared, as the compiler names it.
 *
 * @param types the qualified names of the types with each simple name, the latest first
 * @param members for each name of a variable or method, the classes that hold one
 * @param wordsOfType the words in the source of the types with a simple name
 */
public record NotebookNames(
    Function<String, List<String>> types,
    Function<String, List<String>> members,
    Function<String, Set<String>> wordsOfType) {}
