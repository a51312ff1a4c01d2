import './course.css';
import './index.css';
