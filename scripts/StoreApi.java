package scripts;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassWriter;
import org.springframework.asm.Opcodes;

/**
 * Writes the public classes outside {@code internal} to a jar, without their code. The
 * same classes always give the same bytes.
 */
class StoreApi {

	/** Takes the folder of the classes, and the jar to write. */
	public static void main(String[] args) throws IOException {
		Path classes = Path.of(args[0]);
		try (ZipOutputStream jar = new ZipOutputStream(Files.newOutputStream(Path.of(args[1])))) {
			for (Path file : classFiles(classes)) {
				ClassReader type = new ClassReader(Files.readAllBytes(file));
				if ((type.getAccess() & Opcodes.ACC_PUBLIC) != 0 && !type.getClassName().contains("/internal/")) {
					ClassWriter signatures = new ClassWriter(0);
					type.accept(signatures, ClassReader.SKIP_CODE | ClassReader.SKIP_DEBUG);
					ZipEntry entry = new ZipEntry(type.getClassName() + ".class");
					entry.setTimeLocal(LocalDateTime.of(2000, 1, 1, 0, 0));
					jar.putNextEntry(entry);
					jar.write(signatures.toByteArray());
				}
			}
		}
	}

	private static List<Path> classFiles(Path folder) throws IOException {
		try (Stream<Path> files = Files.walk(folder)) {
			return files.filter((file) -> file.toString().endsWith(".class")).sorted().toList();
		}
	}

}
